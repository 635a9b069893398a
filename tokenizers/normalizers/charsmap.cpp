#include "tokenizers/normalizers/charsmap.hpp"

#include "base/errors.hpp"
#include "base/utf8.hpp"

namespace tokserve::tokenizers {
namespace {

constexpr std::size_t kUnitBytes = 4;
constexpr std::uint32_t kIsValue = 1U << 31U;

std::uint32_t little_endian(std::string_view bytes) noexcept {
  std::uint32_t value = 0;
  for (std::size_t i = kUnitBytes; i-- > 0;) value = value << 8U | utf8::byte(bytes[i]);
  return value;
}

std::uint32_t label(std::uint32_t unit) noexcept { return unit & (kIsValue | 0xFFU); }
bool ends_key(std::uint32_t unit) noexcept { return (unit & 0x100U) != 0; }
std::uint32_t children(std::uint32_t unit) noexcept {
  return unit >> 10U << ((unit & 0x200U) != 0 ? 8U : 0U);
}

}  // namespace

Charsmap::Charsmap(std::string_view blob) {
  const std::size_t count = blob.size() < kUnitBytes ? 0 : little_endian(blob) / kUnitBytes;
  if (count == 0 || count >= blob.size() / kUnitBytes)
    throw LoadError("the character map is cut short");
  for (std::size_t i = 1; i <= count; ++i)
    units_.push_back(little_endian(blob.substr(i * kUnitBytes)));
  replacements_ = blob.substr((count + 1) * kUnitBytes);
  if (!utf8::is_valid(replacements_)) throw LoadError("the character map is not UTF-8");

  for (std::size_t node = 0; node < count; ++node) {
    if ((units_[node] & kIsValue) != 0 || !ends_key(units_[node])) continue;
    const std::size_t leaf = node ^ children(units_[node]);
    const std::size_t start = leaf < count ? units_[leaf] & ~kIsValue : SIZE_MAX;
    if (start > replacements_.size() || utf8::is_continuation(replacements_[start])) {
      throw LoadError("the character map is damaged");
    }
  }
}

std::optional<std::string_view> Charsmap::find(std::string_view text) const noexcept {
  std::size_t node = children(units_[0]);
  for (const char c : text) {
    node ^= utf8::byte(c);
    if (c == '\0' || node >= units_.size() || label(units_[node]) != utf8::byte(c)) break;
    const std::uint32_t unit = units_[node];
    node ^= children(unit);
    if (ends_key(unit)) return &replacements_[units_[node] & ~kIsValue];
  }
  return std::nullopt;
}

}  // namespace tokserve::tokenizers
