#pragma once

#include <cstdint>
#include <span>

#include "tokenizers/added_tokens/control_tokens.hpp"
#include "tokenizers/encoding/context.hpp"

namespace tokserve::tokenizers {

// As WordEncoder::append() for all the words, but where the model makes a control token that the
// filter forbids, shorter tokens of its vocabulary spell the same text. It uses no cache, so it is
// only for the rare block in which that happens.
std::uint32_t append_filtered_words(const EncodeContext& context, const ControlFilter& filter,
                                    const TextView& text, std::span<const Span> words,
                                    std::uint32_t word_id, bool are_parts);

}  // namespace tokserve::tokenizers
