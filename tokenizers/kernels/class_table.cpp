#include "tokenizers/kernels/class_table.hpp"

#include <algorithm>
#include <bit>

namespace tokserve::tokenizers {

void ClassTable::add(const CodePointSet& members, Flags flag) {
  flags_.add_flags(members, flag);
  members.for_each_range([&](char32_t begin, char32_t end) {
    for (char32_t code = begin; code < std::min(end, kPlaneSize); ++code)
      first_plane_[code] |= flag;
  });

  // The low six bits of the first byte, and those of the second above them.
  static_assert(std::endian::native == std::endian::little);
  for (char32_t second = 0; second < 64; ++second) {
    Flags* const by_first = &by_two_bytes_[second << 8U];
    for (char32_t first = 0; first < 32; ++first) by_first[first] = flags_[first << 6U | second];
    for (char32_t first = 0; first < 16; ++first) {
      const char32_t begin = first << 12U | second << 6U;
      char32_t same = 1;
      while (same < 64 && first_plane_[begin + same] == first_plane_[begin]) ++same;
      by_first[32 + first] = same == 64 ? flags_[begin] : kMixed;
      by_first[48 + first] = kMixed;
    }
    for (std::size_t first = 0; first < by_lead_.size(); ++first) {
      by_lead_[first] =
          second == 0 || by_lead_[first] == by_first[first] ? by_first[first] : kMixed;
    }
  }
}

}  // namespace tokserve::tokenizers
