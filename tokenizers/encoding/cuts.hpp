#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "tokenizers/encoding/pipeline.hpp"
#include "tokenizers/encoding/text_parts.hpp"

namespace tokserve::tokenizers {

// A place where a text can be encoded in two parts with the same tokens as when whole.
struct Cut {
  std::size_t position = 0;
  // For this many block stages, the first piece after the cut continues the last before it.
  std::size_t continued_stages = 0;
  bool continues_word = false;  // It does so for the model too.
  TextPart part = {};           // With TextLimits, the part that the text before the cut is in.
};

// Asks each stage in turn about the characters around `position`, which starts a character and is
// not 0. It gives nothing unless all of them prove the cut safe.
[[nodiscard]] std::optional<Cut> prove_cut(const Pipeline& pipeline, std::string_view text,
                                           std::size_t position);

// A safe cut at or after `from`, though not always the first; else the end of the text.
[[nodiscard]] Cut find_cut(const Pipeline& pipeline, std::string_view text, std::size_t from);

}  // namespace tokserve::tokenizers
