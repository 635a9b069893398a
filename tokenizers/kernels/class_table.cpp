#include "tokenizers/kernels/class_table.hpp"

namespace tokserve::tokenizers {

void ClassTable::add(const CodePointSet& members, Flags flag) {
  flags_.add_flags(members, flag);
  auto& rows = ascii_rows_[static_cast<std::size_t>(std::countr_zero(flag))];
  for (char32_t c = 0; c < 0x80; ++c) {
    if (members.contains(c)) rows[c % 16] |= static_cast<std::uint8_t>(1U << (c / 16));
  }

  // The low six bits of the first byte, and those of the second above them.
  static_assert(std::endian::native == std::endian::little);
  for (char32_t second = 0; second < 64; ++second) {
    Flags* const by_first = &by_two_bytes_[second << 8U];
    for (char32_t first = 0; first < 32; ++first) by_first[first] = flags_[first << 6U | second];
    for (char32_t first = 0; first < 16; ++first) {
      const char32_t begin = first << 12U | second << 6U;
      char32_t same = 1;
      while (same < 64 && flags_[begin + same] == flags_[begin]) ++same;
      by_first[32 + first] = same == 64 ? flags_[begin] : kMixed;
      by_first[48 + first] = kMixed;
    }
  }
}

}  // namespace tokserve::tokenizers
