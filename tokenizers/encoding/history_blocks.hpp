#pragma once

#include <cstddef>
#include <string_view>

#include "tokenizers/encoding/block_encoder.hpp"

// The walk over a chat prompt whose options have a history.
namespace tokserve::tokenizers {

// Where the block from `begin` ends. That is at the end of a message where it can be, so two
// prompts that differ somewhere soon come to the same cuts again.
[[nodiscard]] Cut history_block_end(const Pipeline& pipeline, const EncodeOptions& options,
                                    std::string_view text, std::size_t begin);

// As encode_block(), but from the history if it has the block. The context must not track.
void recall_or_encode_block(const EncodeContext& context, std::string_view text, Cut end,
                            TextCursor& cursor);

}  // namespace tokserve::tokenizers
