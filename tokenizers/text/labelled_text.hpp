#pragma once

#include <cstddef>
#include <span>

namespace tokserve::tokenizers {

// The bytes of a chat prompt that the model generates, and so is trained on.
struct LabelledText {
  struct Range {
    std::size_t begin;
    std::size_t end;
  };

  std::span<const Range> ranges;  // In order, and none is empty.
  // Any token that overlaps a range is labelled, as `transformers` has it for a template's tags.
  // Otherwise one that crosses an edge needs more than whitespace inside, and none of another
  // role's text.
  bool takes_any_overlap = false;
};

}  // namespace tokserve::tokenizers
