#include "core/chunking/bracket_scanner.hpp"

#include <unicode/uchar.h>

#include "base/utf8.hpp"
#include "core/chunking/source_lines.hpp"

namespace tokserve::core {
namespace {

// The place after the next `closer` that no backslash escapes, or npos.
std::size_t after_closer(std::string_view line, std::size_t at, std::string_view closer) noexcept {
  // In Go's raw strings a backslash is itself, and so it is in a comment.
  const bool has_escapes = closer != "*/" && closer != "`";
  for (; at < line.size(); ++at) {
    if (line[at] == '\\' && has_escapes) {
      ++at;
    } else if (line[at] == closer[0] && line.substr(at).starts_with(closer)) {
      return at + closer.size();
    }
  }
  return std::string_view::npos;
}

bool ends_in_operand(std::string_view code) noexcept {
  if (code.empty()) return false;
  const char32_t last = utf8::before(code, code.size()).code;
  return last == ')' || last == ']' || u_isalnum(static_cast<UChar32>(last)) != 0;
}

}  // namespace

void BracketScanner::read_line(std::string_view line) noexcept {
  // A brace in the first column closes a top-level block, whatever has been miscounted.
  if (closer_.empty() && line.starts_with('}')) depth_ = 0;
  // It is a comment or a directive, unless it opens something as "#id {" and "#[cfg(" do.
  const std::string_view code = without_blanks(line);
  if (closer_.empty() && code.starts_with('#') && !code.ends_with('{') && !code.ends_with('('))
    return;
  for (std::size_t at = 0; at < line.size();) {
    if (closer_.empty()) {
      at = read_code(line, at);
    } else {
      at = after_closer(line, at, closer_);
      if (at != std::string_view::npos) closer_ = {};
    }
  }
}

std::size_t BracketScanner::read_code(std::string_view line, std::size_t at) noexcept {
  switch (line[at]) {
    case '\\': return at + 2;
    case '/': return read_slash(line, at);
    case '"':
    case '\'':
    case '`': return read_quote(line, at);
    case '#':
    case '-': {
      const std::string_view rest = line.substr(at);
      const bool is_comment = (at == 0 || line[at - 1] == ' ' || line[at - 1] == '\t') &&
                              (rest.starts_with("# ") || rest.starts_with("-- "));
      return is_comment ? line.size() : at + 1;
    }
    default: count_bracket(line[at]); return at + 1;
  }
}

std::size_t BracketScanner::read_slash(std::string_view line, std::size_t at) noexcept {
  const std::string_view before = line.substr(0, at);
  const std::string_view rest = line.substr(at);
  // After a word it is a path, as in "build/*".
  const bool starts_token =
      at == 0 || std::string_view(" \t;,({").find(before.back()) != std::string_view::npos;
  if (starts_token && rest.starts_with("/*")) {
    closer_ = "*/";
    return at + 2;
  }
  if (!rest.starts_with("//")) return at + 1;
  // It may be Python's division.
  if (ends_in_operand(without_trailing(before, kBlanks))) {
    for (const char byte : rest) count_bracket(byte);
  }
  return line.size();
}

std::size_t BracketScanner::read_quote(std::string_view line, std::size_t at) noexcept {
  for (const std::string_view quote : {R"(""")", "'''", "`"}) {
    if (!line.substr(at).starts_with(quote)) continue;
    closer_ = quote;
    return at + quote.size();
  }
  // One without a partner is an apostrophe, or marks a lifetime or a symbol.
  const std::size_t end = after_closer(line, at + 1, line.substr(at, 1));
  return end == std::string_view::npos ? at + 1 : end;
}

void BracketScanner::count_bracket(char byte) noexcept {
  if (byte == '(' || byte == '[' || byte == '{') ++depth_;
  if ((byte == ')' || byte == ']' || byte == '}') && depth_ > 0) --depth_;
}

}  // namespace tokserve::core
