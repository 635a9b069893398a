#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tokenizers/text/token_id.hpp"

namespace tokserve::tokenizers {

// Where a row's sequences and special tokens stand: what a post-processor comes to, once it is
// known whether the input is a pair and whether special tokens are wanted.
struct Layout {
  // One pass that takes the spaces at a token's ends out of its offset.
  struct Trim {
    bool keeps_prefix_space;  // A first token's single leading space stays in.
    bool follows_request;     // EncodeOptions::add_prefix_space overrides keeps_prefix_space.
    bool sees_first_token;    // No special token stands before the sequence in this pass.
  };

  struct Item {
    std::optional<std::size_t> input;  // 0 or 1 for a sequence; none for a special token.
    std::uint32_t type_id = 0;
    std::optional<std::uint32_t> sequence_id;
    TokenId id = 0;             // Of a special token.
    std::string token;          // Of a special token.
    std::vector<Trim> trims;    // Of a sequence.
    bool is_end_token = false;  // A call has added it, and not the post-processor.
  };

  std::vector<Item> items;
  std::size_t special_count = 0;
};

}  // namespace tokserve::tokenizers
