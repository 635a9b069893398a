#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace tokserve::tokenizers {

constexpr char32_t kCodePointLimit = 0x110000;

// A set of code points, for building tables. Hot loops use a CodePointMap.
class CodePointSet {
 public:
  CodePointSet() = default;
  // `bounds` rise, and membership flips at each, starting outside the set.
  explicit CodePointSet(std::span<const char32_t> bounds) : bounds_(bounds.begin(), bounds.end()) {}

  [[nodiscard]] static CodePointSet range(char32_t first, char32_t last);
  [[nodiscard]] static CodePointSet of(char32_t code) { return range(code, code); }
  [[nodiscard]] static CodePointSet of(std::u32string_view codes);

  [[nodiscard]] bool contains(char32_t code) const noexcept;
  [[nodiscard]] std::span<const char32_t> bounds() const noexcept { return bounds_; }

  // Calls visit(begin, end) for each half-open range.
  template <typename Visit>
  void for_each_range(Visit visit) const {
    for (std::size_t i = 0; i < bounds_.size(); i += 2) visit(bounds_[i], bounds_[i + 1]);
  }

  [[nodiscard]] CodePointSet operator|(const CodePointSet& other) const;
  [[nodiscard]] CodePointSet operator&(const CodePointSet& other) const;
  [[nodiscard]] CodePointSet operator~() const;
  CodePointSet& operator|=(const CodePointSet& other) { return *this = *this | other; }
  friend bool operator==(const CodePointSet&, const CodePointSet&) = default;

 private:
  std::vector<char32_t> bounds_;
};

}  // namespace tokserve::tokenizers
