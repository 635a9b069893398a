#pragma once

#include <span>

#include "tokenizers/encoding/context.hpp"

namespace tokserve::tokenizers {

// The entries of up to LookupScratch::kBatch words of `text`, which last until the next call. Words
// that the cache lacks are encoded, all together, and added to it.
[[nodiscard]] std::span<const WordEntry> look_up_words(const EncodeContext& context,
                                                       const char* text,
                                                       std::span<const Span> words);

}  // namespace tokserve::tokenizers
