#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "tokenizers/simd/kernel.hpp"

namespace tokserve {

// Maps ASCII byte for byte, and stops at any byte that needs more than that.
class AsciiMap {
 public:
  // At first it stops at every byte.
  explicit AsciiMap(Kernel kernel) noexcept : kernel_(kernel) { map_.fill(kStop); }

  // Both are ASCII.
  void set(char from, char to) noexcept { map_[static_cast<unsigned char>(from)] = to; }

  [[nodiscard]] bool maps(char byte) const noexcept {
    return map_[static_cast<unsigned char>(byte)] != kStop;
  }

  // Maps a prefix of `text` into `out` and returns its size. It may read and write 32 bytes more
  // than the text has.
  std::size_t map_prefix(std::string_view text, char* out) const noexcept;

 private:
  static constexpr char kStop = static_cast<char>(0x80);

  Kernel kernel_;
  std::array<char, 256> map_{};
};

}  // namespace tokserve
