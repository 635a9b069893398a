#include "core/json/unescape.hpp"

#include <array>
#include <cstdint>

#include "base/errors.hpp"
#include "base/utf8.hpp"
#include "tokenizers/kernels/json_cursor.hpp"
#include "tokenizers/kernels/table.hpp"

namespace tokserve::core {
namespace {

// Sixteen for a byte that is no hex digit.
constexpr auto kHexValues = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(16);
  for (std::uint8_t value = 0; value < 16; ++value) {
    values[utf8::byte("0123456789abcdef"[value])] = value;
    values[utf8::byte("0123456789ABCDEF"[value])] = value;
  }
  return values;
}();

// Reads \uXXXX.
char32_t read_code_unit(tokenizers::JsonCursor& at) {
  if (at.left() < 6 || at.in[0] != '\\' || at.in[1] != 'u')
    throw InputError(ErrorCause::kBadJson, kBadEscape);
  const auto digit = [&at](std::size_t i) -> char32_t { return kHexValues[utf8::byte(at.in[i])]; };
  if ((digit(2) | digit(3) | digit(4) | digit(5)) >= 16)
    throw InputError(ErrorCause::kBadJson, kBadEscape);
  const char32_t unit = digit(2) << 12U | digit(3) << 8U | digit(4) << 4U | digit(5);
  at.in += 6;
  return unit;
}

char32_t read_code_point(tokenizers::JsonCursor& at) {
  const char32_t first = read_code_unit(at);
  if (first < 0xD800 || first >= 0xE000) return first;
  const char32_t second = read_code_unit(at);
  if (first >= 0xDC00 || second < 0xDC00 || second >= 0xE000)
    throw InputError(ErrorCause::kBadJson, kBadEscape);
  return 0x10000 + ((first - 0xD800) << 10U) + (second - 0xDC00);
}

void decode_escape(tokenizers::JsonCursor& at) {
  if (at.left() < 2) throw InputError(ErrorCause::kBadJson, kUnclosedString);
  char byte = at.in[1];
  switch (byte) {
    case 'u': at.out += utf8::encode(read_code_point(at), at.out); return;
    case 'b': byte = '\b'; break;
    case 'f': byte = '\f'; break;
    case 'n': byte = '\n'; break;
    case 'r': byte = '\r'; break;
    case 't': byte = '\t'; break;
    case '"':
    case '/':
    case '\\': break;
    default: throw InputError(ErrorCause::kBadJson, kBadEscape);
  }
  *at.out++ = byte;
  at.in += 2;
}

}  // namespace

bool unescapes_faster_in_place(tokenizers::Kernel kernel) noexcept {
  return kernel->unescape_common != tokenizers::scalar::unescape_common;
}

Unescaped unescape_in_place(std::span<char> json, tokenizers::Kernel kernel) {
  tokenizers::JsonCursor at{json.data(), json.data() + json.size(), json.data()};
  for (;;) {
    kernel->unescape_common(at);
    if (at.left() == 0) throw InputError(ErrorCause::kBadJson, kUnclosedString);
    if (*at.in == '"') break;
    if (*at.in != '\\') throw InputError(ErrorCause::kBadJson, kUnescapedControl);
    while (at.left() > 0 && *at.in == '\\') decode_escape(at);
  }
  return {{json.data(), at.out}, json.size() - at.left()};
}

}  // namespace tokserve::core
