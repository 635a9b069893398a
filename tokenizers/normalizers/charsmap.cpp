#include "tokenizers/normalizers/charsmap.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "base/utf8.hpp"

namespace tokserve::tokenizers {
namespace {

constexpr std::size_t kUnitBytes = 4;
// Like a piece, a key is taken to be shorter than this. A damaged trie may have a loop.
constexpr std::size_t kLongestKey = 8000;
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

// Walks the keys. They share their ends, so a small map may hold a vast number of them.
class KeyWalk {
 public:
  explicit KeyWalk(const std::vector<std::uint32_t>& units)
      : units_(units), first_child_(units.size() + 256), next_sibling_(units.size()) {
    for (std::uint32_t node = 1; node < units.size(); ++node) {
      const std::uint32_t byte = label(units[node]);
      if (byte != 0 && byte <= 0xFF)
        next_sibling_[node] = std::exchange(first_child_[node ^ byte], node);
    }
  }

  Charsmap::Outline outline(const char* replacements) && {
    std::vector<std::uint32_t> pending;
    for_each_character(0, "", [&](const std::string& first, std::uint32_t node) {
      if (ends_key(units_[node])) outline_.single_keys.push_back(first);
      pending.push_back(node);
    });
    std::vector<bool> is_seen(first_child_.size());
    while (!pending.empty()) {
      const std::uint32_t before = pending.back();
      pending.pop_back();
      if (is_repeat(before, is_seen)) continue;
      for_each_character(before, "", [&](const std::string& later, std::uint32_t node) {
        outline_.later_characters.insert(later);
        if (ends_key(units_[node]))
          outline_.long_replacements.emplace_back(replacements +
                                                  (units_[family_of(node)] & ~kIsValue));
        pending.push_back(node);
      });
    }
    outline_.is_complete = steps_ < kMostSteps;
    return std::move(outline_);
  }

 private:
  static constexpr std::size_t kMostSteps = 1U << 20U;

  [[nodiscard]] std::size_t family_of(std::uint32_t node) const noexcept {
    return node ^ children(units_[node]);
  }
  // Whether the node has the children of one that came before.
  bool is_repeat(std::uint32_t node, std::vector<bool>& is_seen) const {
    const std::size_t family = family_of(node);
    if (family >= is_seen.size() || is_seen[family]) return true;
    is_seen[family] = true;
    return false;
  }

  template <typename Visit>
  void for_each_child(std::uint32_t node, const Visit& visit) const {
    if (family_of(node) >= first_child_.size()) return;
    for (auto child = first_child_[family_of(node)]; child != 0; child = next_sibling_[child])
      visit(child);
  }

  // Calls visit(character, its last node) for those that follow `node` and begin with `start`.
  template <typename Visit>
  void for_each_character(std::uint32_t node, const std::string& start, const Visit& visit) {
    for_each_child(node, [&](std::uint32_t child) {
      const auto byte = static_cast<char>(label(units_[child]));
      if (++steps_ >= kMostSteps || utf8::is_continuation(byte) == start.empty()) return;
      const std::string bytes = start + byte;
      if (bytes.size() == utf8::size_from_lead(bytes[0])) {
        visit(bytes, child);
      } else {
        for_each_character(child, bytes, visit);
      }
    });
  }

  const std::vector<std::uint32_t>& units_;
  std::vector<std::uint32_t> first_child_;  // By family, or 0.
  std::vector<std::uint32_t> next_sibling_;
  Charsmap::Outline outline_;
  std::size_t steps_ = 0;
};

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

Charsmap::Match Charsmap::longest(std::string_view text) const noexcept {
  std::size_t size = 0;
  std::size_t leaf = 0;
  std::size_t node = children(units_[0]);
  for (std::size_t i = 0; i < std::min(text.size(), kLongestKey); ++i) {
    const std::uint8_t byte = utf8::byte(text[i]);
    node ^= byte;
    if (byte == 0 || node == 0 || node >= units_.size() || label(units_[node]) != byte) break;
    const std::uint32_t unit = units_[node];
    node ^= children(unit);
    if (ends_key(unit) && (i + 1 == text.size() || !utf8::is_continuation(text[i + 1]))) {
      size = i + 1;
      leaf = node;
    }
  }
  if (size == 0) return {};
  return {size, &replacements_[units_[leaf] & ~kIsValue]};
}

Charsmap::Outline Charsmap::outline() const {
  return KeyWalk(units_).outline(replacements_.c_str());
}

}  // namespace tokserve::tokenizers
