#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "tokenizers/encoding/options.hpp"
#include "tokenizers/encoding/tokens.hpp"
#include "tokenizers/post_processors/layout.hpp"

namespace tokserve::tokenizers {

// The offset, in characters, without the spaces at the ends of the token's string.
[[nodiscard]] Offset trim_offset(Offset offset, std::string_view token, bool starts_row,
                                 std::span<const Layout::Trim> trims,
                                 std::optional<bool> add_prefix_space);

// Counts the places of a text in another unit than characters. It walks from each place to the
// next, so they should come nearly in order.
class UnitCounter {
 public:
  UnitCounter(std::string_view text, OffsetUnit unit) noexcept : text_(text), unit_(unit) {}

  [[nodiscard]] std::string_view text() const noexcept { return text_; }
  [[nodiscard]] Offset convert(Offset characters) noexcept {
    return {seek(characters.start), seek(characters.end)};
  }

 private:
  std::uint32_t seek(std::uint32_t character) noexcept;

  std::string_view text_;
  OffsetUnit unit_;
  std::uint32_t characters_ = 0;
  std::uint32_t bytes_ = 0;
  std::uint32_t surrogate_pairs_ = 0;
};

}  // namespace tokserve::tokenizers
