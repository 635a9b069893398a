#include "bulk/json_scanner.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/errors.hpp"
#include "base/utf8.hpp"

namespace tokserve::bulk {
namespace {

constexpr auto kJsonWords =
    std::to_array<std::string_view>({"null", "true", "false", "NaN", "Infinity", "-Infinity"});

bool is_json_space(char letter) noexcept {
  return letter == ' ' || letter == '\n' || letter == '\t' || letter == '\r';
}

bool is_json_digit(char letter) noexcept { return letter >= '0' && letter <= '9'; }

bool ends_in_escape(std::string_view text) noexcept {
  return (text.size() - (text.find_last_not_of('\\') + 1)) % 2 == 1;
}

// The quote that closes a string whose text starts at `begin`, or npos.
std::size_t end_of_string(std::string_view text, std::size_t begin) noexcept {
  std::size_t quote = text.find('"', begin);
  while (quote != std::string_view::npos && ends_in_escape(text.substr(begin, quote - begin))) {
    quote = text.find('"', quote + 1);
  }
  return quote;
}

// The string is closed, and has its quotes.
void check_json_string(std::string_view string) {
  for (std::size_t at = 0; at < string.size(); ++at) {
    if (utf8::byte(string[at]) < ' ') {
      throw InputError("a string has a control character that is not escaped");
    }
    if (string[at] != '\\') continue;
    const bool is_known =
        string[++at] == 'u'
            ? string.substr(at + 1, 4).find_first_not_of("0123456789abcdefABCDEF") ==
                  std::string_view::npos
            : std::string_view(R"("\/bfnrt)").find(string[at]) != std::string_view::npos;
    if (!is_known) throw InputError("a string has a bad escape");
  }
}

}  // namespace

std::size_t ElementScanner::find_end(std::string_view piece) noexcept {
  for (std::size_t at = 0; at < piece.size(); ++at) {
    if (std::exchange(is_escaped_, false)) continue;
    if (is_in_string_) {
      const std::size_t quote = end_of_string(piece, at);
      if (quote == std::string_view::npos) {
        is_escaped_ = ends_in_escape(piece.substr(at));
        break;
      }
      is_in_string_ = false;
      at = quote;
      continue;
    }
    const char letter = piece[at];
    if (depth_ == 0 && (letter == ',' || letter == ']')) return at;
    is_in_string_ = letter == '"';
    if (letter == '{' || letter == '[') ++depth_;
    if (depth_ > 0 && (letter == '}' || letter == ']')) --depth_;
  }
  return std::string_view::npos;
}

MemberScanner::MemberScanner(std::string_view text) : text_(text) {
  pass_space();
  if (!accept('{')) refuse("an object");
}

std::optional<std::string_view> MemberScanner::next_key() {
  pass_space();
  if (accept('}')) {
    pass_space();
    if (at_ < text_.size()) refuse("nothing more");
    return std::nullopt;
  }
  if (std::exchange(has_members_, true) && !accept(',')) refuse("a comma or }");
  return pass_key();
}

std::string_view MemberScanner::pass_value() {
  const std::size_t begin = at_;
  std::string closers;  // Of all that is open. Recursion would bound the depth.
  do {
    pass_space();
    if (const char opener = peek(); opener == '{' || opener == '[') {
      ++at_;
      closers.push_back(opener == '{' ? '}' : ']');
      pass_space();
      if (peek() != closers.back()) {
        if (opener == '{') pass_key();
        continue;
      }
    } else {
      pass_scalar();
    }
    for (; !closers.empty(); closers.pop_back()) {
      pass_space();
      if (accept(closers.back())) continue;
      if (!accept(',')) refuse(std::string("a comma or ") + closers.back());
      if (closers.back() == '}') pass_key();
      break;
    }
  } while (!closers.empty());
  return text_.substr(begin, at_ - begin);
}

bool MemberScanner::accept(char letter) noexcept {
  if (peek() != letter) return false;
  ++at_;
  return true;
}

void MemberScanner::pass_space() noexcept {
  while (is_json_space(peek())) ++at_;
}

std::string_view MemberScanner::pass_key() {
  pass_space();
  const std::size_t begin = at_;
  if (peek() != '"') refuse("a key in double quotes");
  pass_string();
  const std::string_view key = text_.substr(begin, at_ - begin);
  pass_space();
  if (!accept(':')) refuse("a colon");
  pass_space();
  return key;
}

void MemberScanner::pass_string() {
  at_ = std::min(end_of_string(text_, at_ + 1), text_.size());
  if (!accept('"')) throw InputError("a string is not closed");
}

void MemberScanner::pass_scalar() {
  if (peek() == '"') return pass_string();
  if (is_json_digit(peek())) return pass_number();
  for (const std::string_view word : kJsonWords) {
    if (text_.substr(at_).starts_with(word)) return pass(word.size());
  }
  if (!accept('-')) refuse("a value");
  pass_number();
}

void MemberScanner::pass_number() {
  if (!accept('0')) pass_digits();
  if (accept('.')) pass_digits();
  if (!accept('e') && !accept('E')) return;
  if (peek() == '+' || peek() == '-') ++at_;
  pass_digits();
}

void MemberScanner::pass_digits() {
  if (!is_json_digit(peek())) refuse("a digit");
  while (is_json_digit(peek())) ++at_;
}

void MemberScanner::refuse(std::string_view expected) const {
  throw InputError("expected " + std::string(expected) + " at its " +
                   (at_ < text_.size() ? "byte " + std::to_string(at_ + 1) : "end"));
}

void append_without_space(Buffer<char>& out, std::string_view value) {
  for (std::size_t at = 0; at < value.size(); ++at) {
    if (value[at] == '"') {
      const std::string_view string = value.substr(at, end_of_string(value, at + 1) + 1 - at);
      check_json_string(string);
      out.append(string);
      at += string.size() - 1;
    } else if (!is_json_space(value[at])) {
      out.push_back(value[at]);
    }
  }
}

}  // namespace tokserve::bulk
