#include "tokenizers/unicode/code_point_set.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <string>

namespace tokserve::tokenizers {
namespace {

template <typename Keep>
CodePointSet combine(std::span<const char32_t> a, std::span<const char32_t> b, Keep keep) {
  std::vector<char32_t> bounds;
  std::size_t i = 0;
  std::size_t j = 0;
  while (i < a.size() || j < b.size()) {
    const char32_t next = j == b.size() || (i < a.size() && a[i] < b[j]) ? a[i] : b[j];
    if (i < a.size() && a[i] == next) ++i;
    if (j < b.size() && b[j] == next) ++j;
    if (keep(i % 2 == 1, j % 2 == 1) != (bounds.size() % 2 == 1)) bounds.push_back(next);
  }
  return CodePointSet(bounds);
}

}  // namespace

CodePointSet CodePointSet::range(char32_t first, char32_t last) {
  return CodePointSet(std::array<char32_t, 2>{first, last + 1});
}

CodePointSet CodePointSet::of(std::u32string_view codes) {
  std::u32string sorted(codes);
  std::ranges::sort(sorted);
  CodePointSet set;
  for (const char32_t code : sorted) {
    if (set.bounds_.empty() || set.bounds_.back() < code)
      set.bounds_.resize(set.bounds_.size() + 2, code);
    set.bounds_.back() = code + 1;
  }
  return set;
}

bool CodePointSet::contains(char32_t code) const noexcept {
  return (std::ranges::upper_bound(bounds_, code) - bounds_.begin()) % 2 == 1;
}

CodePointSet CodePointSet::operator|(const CodePointSet& other) const {
  return combine(bounds_, other.bounds_, std::logical_or{});
}

CodePointSet CodePointSet::operator&(const CodePointSet& other) const {
  return combine(bounds_, other.bounds_, std::logical_and{});
}

CodePointSet CodePointSet::operator~() const {
  return combine(bounds_, range(0, kCodePointLimit - 1).bounds_, std::not_equal_to{});
}

}  // namespace tokserve::tokenizers
