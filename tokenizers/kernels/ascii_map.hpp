#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "tokenizers/kernels/kernel.hpp"

namespace tokserve::tokenizers {

// Copies text, with some ASCII bytes in place of others.
class AsciiMap {
 public:
  explicit AsciiMap(Kernel kernel) noexcept : kernel_(kernel) {}

  // Both are ASCII.
  void set(char from, char to);

  // Both are padded as a TextView is.
  void copy(std::string_view text, char* out) const noexcept;

  // The bits of each byte that change.
  [[nodiscard]] const std::array<std::uint8_t, 256>& flips() const noexcept { return flips_; }
  // The first byte of each row of 16 that has any.
  [[nodiscard]] std::span<const std::uint8_t> changed_rows() const noexcept {
    return changed_rows_;
  }

 private:
  Kernel kernel_;
  std::array<std::uint8_t, 256> flips_{};
  std::vector<std::uint8_t> changed_rows_;
};

}  // namespace tokserve::tokenizers
