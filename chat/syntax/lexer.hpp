#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "chat/values/arena.hpp"

namespace tokserve::chat {

struct Lexeme {
  enum class Type : std::uint8_t {
    kText,  // What stands between tags, less the whitespace that they strip.
    kOutputBegin,
    kOutputEnd,
    kBlockBegin,
    kBlockEnd,
    kName,
    kSymbol,
    kLiteral,  // A string or a number.
    kEnd,
  };

  Type type;
  std::uint32_t line;
  std::string_view text;
  Value value = {};  // Of a literal.
};

// Splits a template as Jinja does with trim_blocks and lstrip_blocks. The lexemes point into the
// arena, and the last is kEnd. Throws TemplateError.
[[nodiscard]] std::vector<Lexeme> split_into_lexemes(std::string_view source, Arena& arena);

// Each takes a literal off the start of the text, which must be a quote or a digit. After a dot,
// as in `pairs.0.1`, a number is an integer.
[[nodiscard]] Value take_string_literal(std::string_view& text, Arena& arena);
[[nodiscard]] Value take_number_literal(std::string_view& text, bool follows_dot, Arena& arena);

}  // namespace tokserve::chat
