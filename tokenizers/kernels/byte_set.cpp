#include "tokenizers/kernels/byte_set.hpp"

#include "base/utf8.hpp"

namespace tokserve::tokenizers {

void ByteSet::add(char byte) noexcept {
  const unsigned value = utf8::byte(byte);
  members_[value] = true;
  rows_[value / 128 * 16 + value % 16] |= static_cast<std::uint8_t>(1U << (value / 16 % 8));
}

void ByteSet::add_first_bytes(char32_t begin, char32_t end) noexcept {
  const auto first_byte = [](char32_t code) {
    std::array<char, utf8::kMaxBytes> bytes{};
    utf8::encode(code, bytes.data());
    return unsigned{utf8::byte(bytes[0])};
  };
  for (unsigned byte = first_byte(begin); byte <= first_byte(end - 1); ++byte) {
    if (!utf8::is_continuation(static_cast<char>(byte))) add(static_cast<char>(byte));
  }
}

}  // namespace tokserve::tokenizers
