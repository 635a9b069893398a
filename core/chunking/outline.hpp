#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/offset.hpp"

namespace tokserve::core {

// How good a place is to end a chunk. The lower, the better.
using BreakRank = std::uint8_t;
inline constexpr BreakRank kBestRank = 0;
inline constexpr BreakRank kLineRank = 250;
inline constexpr BreakRank kPoorLineRank = 251;  // Such as before a closing brace.
inline constexpr BreakRank kGluedRank = 255;     // After a heading.

// What a reader of Markdown or code finds in a text. All positions are in bytes.
struct Outline {
  static constexpr std::uint32_t kNoHeading = UINT32_MAX;

  struct Heading {
    std::uint32_t begin;
    Offset title;
    std::uint32_t parent;
    std::uint8_t level;
  };

  void clear() noexcept;
  void add_break(std::size_t position, BreakRank rank);
  // Headings come in the order of the text.
  void add_heading(std::size_t begin, Offset title, std::uint8_t level);

  // There must be one.
  [[nodiscard]] std::size_t break_from(std::size_t position) const noexcept;
  [[nodiscard]] BreakRank rank_at(std::size_t position) const noexcept;  // Of that one.
  // Among the breaks above `low` and below `high` that are no worse than `rank`: the first, and the
  // last of the best.
  [[nodiscard]] std::optional<std::size_t> first_break(std::size_t low, std::size_t high,
                                                       BreakRank rank) const noexcept;
  [[nodiscard]] std::optional<std::size_t> best_break(std::size_t low, std::size_t high,
                                                      BreakRank rank) const noexcept;
  // The end of the section or block that a break cuts: the next break of a better rank.
  [[nodiscard]] std::size_t end_of_part_cut_at(std::size_t position) const noexcept;
  // Passes over the glued breaks that come next, but no more than `most`.
  [[nodiscard]] std::size_t skip_glued(std::size_t position, std::size_t most) const noexcept;
  // Those that begin from `low` on, and before `high`.
  [[nodiscard]] std::span<const Offset> whole_blocks_between(std::size_t low,
                                                             std::size_t high) const noexcept;

  // The innermost heading that the position lies under or in.
  [[nodiscard]] std::uint32_t heading_at(std::size_t position) const noexcept;
  // Appends the titles from the outermost heading down to this one, each as one line.
  void append_path(std::string_view text, std::uint32_t heading,
                   std::vector<std::string>& titles) const;

  [[nodiscard]] std::size_t allocated_bytes() const noexcept;

  // Where blocks and their lines begin, in order. The last is the end of the text, and of the best
  // rank. A break inside a block is worse than the block's own.
  std::vector<std::uint32_t> breaks;
  std::vector<BreakRank> ranks;
  // The blocks that stay whole if they fit, without the whitespace after them. They are in the
  // order of their starts, and the outer of two is first.
  std::vector<Offset> whole_blocks;
  std::vector<Heading> headings;

 private:
  [[nodiscard]] std::size_t index_from(std::size_t position) const noexcept;
};

}  // namespace tokserve::core
