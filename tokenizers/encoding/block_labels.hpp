#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "base/offset.hpp"
#include "tokenizers/encoding/options.hpp"
#include "tokenizers/text/aligned_text.hpp"

namespace tokserve::tokenizers {

// Tells which tokens of one block of a prompt are labelled, by where they came from.
class BlockLabels {
 public:
  // Text up to the next edge of a range.
  struct Stretch {
    bool is_labelled;
    std::size_t end;  // In the block, or past it.

    [[nodiscard]] bool reaches(Origin origin) const noexcept {
      return (origin & ~kEmptyOrigin) < end;
    }
  };

  // The block is a part of the options' prompts, and they have `labelled`.
  BlockLabels(const EncodeOptions& options, std::string_view block) noexcept;

  [[nodiscard]] Stretch stretch_at(Origin origin) const noexcept;
  // A token is given by the origins of its first and last byte.
  [[nodiscard]] bool is_labelled(Offset origins) const noexcept;

 private:
  [[nodiscard]] bool takes_crossing_token(std::size_t first, std::size_t last) const noexcept;

  std::string_view block_;
  const Author* authors_;
  std::size_t base_;                             // Where the block lies in the prompts.
  std::span<const LabelledText::Range> ranges_;  // Those that overlap it.
  bool takes_any_overlap_;
};

}  // namespace tokserve::tokenizers
