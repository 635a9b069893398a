#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tokenizers/kernels/table.hpp"

namespace tokserve::tokenizers {

// A set of bytes to search a text for.
class ByteSet {
 public:
  explicit ByteSet(Kernel kernel) noexcept : kernel_(kernel) {}

  void add(char byte) noexcept;
  // Adds the first bytes of the characters in [begin, end).
  void add_first_bytes(char32_t begin, char32_t end) noexcept;

  [[nodiscard]] bool contains(char byte) const noexcept {
    return members_[static_cast<std::uint8_t>(byte)];
  }

  // The first position from `from` on that holds a member, or the text's size.
  [[nodiscard]] std::size_t find(std::string_view text, std::size_t from) const noexcept {
    return from < text.size() && contains(text[from]) ? from
                                                      : kernel_->find_member(*this, text, from);
  }
  // Writes the position of each member, and returns how many there are. `text` is padded as a
  // TextView is, and `places` has room for that padding too.
  std::size_t find_all(std::string_view text, std::uint16_t* places) const noexcept {
    return kernel_->find_members(*this, text, places);
  }

  // By low nibble, a bit for each high nibble: 16 rows for ASCII, then 16 for the rest.
  [[nodiscard]] const std::uint8_t* rows() const noexcept { return rows_.data(); }

 private:
  Kernel kernel_;
  std::array<bool, 256> members_{};
  std::array<std::uint8_t, 32> rows_{};
};

}  // namespace tokserve::tokenizers
