#pragma once

#include <cstdint>
#include <span>

#include "tokenizers/encoding/context.hpp"
#include "tokenizers/text/aligned_text.hpp"

namespace tokserve {

// Appends the ids of the words of `text`, through the cache.
void append_ids(const EncodeContext& context, const TextView& text, std::span<const Span> words);

// Also appends word ids, from `word_id` on, and for each offset the origins of the token's first
// and last byte. With `are_parts`, the words are parts of one. Returns the next word id.
std::uint32_t append_tracked(const EncodeContext& context, const TextView& text,
                             std::span<const Span> words, std::uint32_t word_id, bool are_parts);

}  // namespace tokserve
