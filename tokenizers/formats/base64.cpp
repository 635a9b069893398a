#include "tokenizers/formats/base64.hpp"

#include <array>
#include <cstdint>

#include "base/utf8.hpp"

namespace tokserve::tokenizers {

bool decode_base64(std::string_view text, std::string& bytes) {
  static constexpr std::uint8_t kNoDigit = 64;
  static constexpr auto kValues = [] {
    constexpr std::string_view kDigits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::array<std::uint8_t, 256> values{};
    values.fill(kNoDigit);
    for (std::uint8_t value = 0; const char digit : kDigits) values[utf8::byte(digit)] = value++;
    return values;
  }();

  while (text.ends_with('=')) text.remove_suffix(1);
  bytes.clear();
  std::uint32_t bits = 0;
  unsigned count = 0;
  for (const char c : text) {
    const std::uint8_t value = kValues[utf8::byte(c)];
    if (value == kNoDigit) return false;
    bits = bits << 6U | value;
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count);
  }
  return true;
}

}  // namespace tokserve::tokenizers
