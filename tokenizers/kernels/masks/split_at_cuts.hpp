#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "tokenizers/kernels/masks/mask.hpp"

namespace tokserve::tokenizers::masks {

// It gathers a bit for the cut after each byte, which takes half the instructions of writing there.
template <typename Set>
void split_at_cuts(const std::uint8_t* is_cut, const char* text, Span word, Buffer<Span>& parts) {
  constexpr std::size_t kStride = 56;
  std::uint32_t open = word.begin;
  for (std::size_t begin = word.begin; begin < word.end; begin += kStride) {
    const std::size_t size = std::min(kStride, word.end - begin);
    Mask ends = 0;
    for (std::size_t row = 0; row < size; row += 28) {
      Mask bits = 0;
#pragma GCC unroll 28
      for (std::size_t i = 28; i > 0; --i) {
        std::uint16_t two_bytes = 0;
        std::memcpy(&two_bytes, text + begin + row + i - 1, sizeof two_bytes);
        bits = 2 * bits + is_cut[two_bytes];
      }
      ends |= bits << (row + 1);
    }
    const Mask last = Mask{1} << size;
    if (begin + size == word.end) ends = (ends & (last - 1)) | last;
    if (ends == 0) continue;
    const std::size_t first = parts.size();
    Set::append_touching_spans(ends, begin, parts);
    parts[first].begin = std::exchange(open, static_cast<std::uint32_t>(begin + highest_bit(ends)));
  }
}

}  // namespace tokserve::tokenizers::masks
