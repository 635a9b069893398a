#pragma once

#include <cstddef>
#include <string_view>

#include "tokenizers/encoding/text_limits.hpp"
#include "tokenizers/normalizers/normalizer.hpp"

namespace tokserve::tokenizers {

// One of the parts that TextLimits make of a text. The empty one stands before the first.
struct TextPart {
  std::size_t end = 0;
  std::size_t window_end = 0;
};

// The part after `part`, which must end before the text does. It is not empty.
[[nodiscard]] TextPart next_part(const TextLimits& limits, const Normalizers& normalizers,
                                 std::string_view text, TextPart part);

}  // namespace tokserve::tokenizers
