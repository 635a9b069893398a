#include "chat/syntax/lexer.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "base/utf8.hpp"
#include "chat/python/characters.hpp"
#include "chat/python/strings.hpp"

namespace tokserve::chat {
namespace {

using Type = Lexeme::Type;

// Jinja reads every line break as "\n", and drops one at the very end.
std::string with_plain_line_breaks(std::string_view source) {
  std::string plain;
  for (std::size_t at = 0; at < source.size(); ++at) {
    if (source.substr(at).starts_with("\r\n")) continue;
    plain += source[at] == '\r' ? '\n' : source[at];
  }
  if (plain.ends_with('\n')) plain.pop_back();
  return plain;
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Takes the end of a tag, such as "-%}" for the closer "%}", with the whitespace that it strips.
bool take_tag_end(std::string_view& text, std::string_view closer, bool trims_line_break) {
  std::string_view rest = text;
  const bool strips = take_prefix(rest, "-");
  const bool keeps = !strips && trims_line_break && take_prefix(rest, "+");
  if (!take_prefix(rest, closer)) return false;
  if (trims_line_break && !keeps) take_prefix(rest, "\n");
  text = strips ? without_leading_space(rest) : rest;
  return true;
}

// What follows the tag, if the text starts with one that holds only the word "raw" or "endraw".
std::optional<std::string_view> after_raw_tag(std::string_view text, std::string_view word) {
  if (!take_prefix(text, "{%")) return std::nullopt;
  if (!take_prefix(text, "-")) take_prefix(text, "+");
  text = without_leading_space(text);
  if (!take_prefix(text, word)) return std::nullopt;
  text = without_leading_space(text);
  return take_tag_end(text, "%}", word == "endraw") ? std::optional(text) : std::nullopt;
}

class TemplateLexer {
 public:
  TemplateLexer(std::string_view source, Arena& arena)
      : arena_(arena),
        source_(arena.string(with_plain_line_breaks(source)).text()),
        rest_(source_) {}

  std::vector<Lexeme> run() && {
    try {
      while (!rest_.empty()) read_text_and_tag();
    } catch (TemplateError& error) {
      error.locate(line());
      throw;
    }
    add(Type::kEnd, 0);
    return std::move(lexemes_);
  }

 private:
  [[nodiscard]] std::size_t position() const { return rest_.data() - source_.data(); }
  [[nodiscard]] bool follows(char c) const {
    return position() > 0 && source_[position() - 1] == c;
  }

  std::uint32_t line() {
    line_ += std::ranges::count(source_.substr(counted_, position() - counted_), '\n');
    counted_ = position();
    return line_;
  }

  void add(Type type, std::size_t size) {
    lexemes_.push_back({type, line(), rest_.substr(0, size)});
    rest_.remove_prefix(size);
  }

  // Reads up to the tag at `size`, or to the end.
  void read_text(std::size_t size) {
    std::string_view text = rest_.substr(0, size);
    const std::string_view tag = rest_.substr(text.size());
    const std::string_view sign = tag.size() > 2 ? tag.substr(2, 1) : "";
    if (sign == "-") {
      text = without_trailing_space(text);
    } else if (sign != "+" && !tag.empty() && !tag.starts_with("{{")) {
      const std::size_t line_start = text.rfind('\n') + 1;
      const bool starts_line = line_start > 0 || position() == 0 || follows('\n');
      if (starts_line && without_leading_space(text.substr(line_start)).empty()) {
        text = text.substr(0, line_start);
      }
    }
    if (!text.empty()) add(Type::kText, text.size());
    rest_ = tag;
  }

  void read_text_and_tag() {
    std::size_t at = rest_.find('{');
    while (at != kNowhere && rest_.substr(at + 1, 1).find_first_of("{%#") == kNowhere) {
      at = rest_.find('{', at + 1);
    }
    read_text(at);
    if (rest_.empty()) return;
    if (const auto inside = after_raw_tag(rest_, "raw")) return read_raw(*inside);

    const char opener = rest_[1];
    const std::size_t size = rest_.substr(2, 1).find_first_of("-+") == kNowhere ? 2 : 3;
    if (opener == '#') return skip_comment(size);
    add(opener == '{' ? Type::kOutputBegin : Type::kBlockBegin, size);
    read_code(/*is_block=*/opener == '%');
  }

  void read_raw(std::string_view inside) {
    for (std::size_t at = 0; (at = inside.find("{%", at)) != kNowhere; ++at) {
      if (const auto after = after_raw_tag(inside.substr(at), "endraw")) {
        rest_ = inside;
        read_text(at);
        rest_ = *after;
        return;
      }
    }
    fail("'raw' has no 'endraw'");
  }

  void skip_comment(std::size_t begin) {
    std::size_t end = rest_.find("#}", begin);
    if (end == kNowhere) fail("a comment has no end");
    if (end > begin && (rest_[end - 1] == '-' || rest_[end - 1] == '+')) --end;
    rest_.remove_prefix(end);
    take_tag_end(rest_, "#}", /*trims_line_break=*/true);
  }

  void read_code(bool is_block) {
    const std::string_view closer = is_block ? "%}" : "}}";
    open_brackets_ = 0;
    while (!(rest_ = without_leading_space(rest_)).empty()) {
      const std::uint32_t start_line = line();
      if (open_brackets_ <= 0 && take_tag_end(rest_, closer, is_block)) {
        lexemes_.push_back({is_block ? Type::kBlockEnd : Type::kOutputEnd, start_line, closer});
        return;
      }
      read_lexeme();
    }
  }

  void read_lexeme() {
    const char first = rest_.front();
    if (first == '"' || first == '\'' || is_ascii_digit(first)) {
      const std::uint32_t start_line = line();
      const Value value = is_ascii_digit(first) ? take_number_literal(rest_, follows('.'), arena_)
                                                : take_string_literal(rest_, arena_);
      lexemes_.push_back({Type::kLiteral, start_line, {}, value});
      return;
    }
    if (!starts_identifier(utf8::at(rest_, 0).code)) return read_symbol();
    std::size_t size = utf8::size_from_lead(first);
    while (size < rest_.size() && continues_identifier(utf8::at(rest_, size).code)) {
      size += utf8::size_from_lead(rest_[size]);
    }
    add(Type::kName, size);
  }

  void read_symbol() {
    for (const std::string_view pair : {"//", "**", "==", "!=", "<=", ">="}) {
      if (rest_.starts_with(pair)) return add(Type::kSymbol, pair.size());
    }
    const std::string_view symbol = rest_.substr(0, utf8::size_from_lead(rest_.front()));
    const auto is_among = [symbol](std::string_view set) { return set.find(symbol) != kNowhere; };
    if (!is_among("+-/*%~[](){}<>=.:|,;")) fail("unexpected character '", symbol, "'");
    if (is_among("([{")) ++open_brackets_;
    if (is_among(")]}")) --open_brackets_;
    add(Type::kSymbol, 1);
  }

  Arena& arena_;
  std::string_view source_;
  std::string_view rest_;
  std::vector<Lexeme> lexemes_;
  std::uint32_t line_ = 1;
  std::size_t counted_ = 0;  // The position up to which line_ has counted.
  int open_brackets_ = 0;
};

}  // namespace

std::vector<Lexeme> split_into_lexemes(std::string_view source, Arena& arena) {
  return TemplateLexer(source, arena).run();
}

}  // namespace tokserve::chat
