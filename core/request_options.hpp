#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "tokenizers/options.hpp"

namespace tokserve {

// The options of an encode request as its sender gave them, in any dialect. They mean what they
// mean to `transformers`; docs/api.md has the table. plan_encoding() fills in what is absent.
struct RequestOptions {
  std::optional<bool> is_split_into_words;
  std::optional<bool> add_special_tokens;
  std::optional<bool> split_special_tokens;
  std::optional<bool> parse_control_tokens;  // Only for a conversation.
  std::optional<bool> add_prefix_space;

  std::optional<Truncation::Strategy> truncation;
  // `false` is absent and "do_not_pad" is kNone: only the first lets max_length imply truncation.
  std::optional<Padding::Strategy> padding;
  std::optional<std::size_t> max_length;
  std::optional<std::size_t> pad_to_multiple_of;
  std::optional<Side> truncation_side;
  std::optional<Side> padding_side;
  std::optional<std::string> pad_token;
  std::optional<bool> return_overflowing_tokens;
  std::optional<std::size_t> stride;

  std::optional<bool> return_attention_mask;
  std::optional<bool> return_token_type_ids;
  std::optional<bool> return_special_tokens_mask;
  std::optional<bool> return_offsets_mapping;
  std::optional<bool> return_length;
  std::optional<bool> return_tokens;
  std::optional<bool> return_word_ids;
  std::optional<bool> return_sequence_ids;
  std::optional<bool> return_truncated;
  std::optional<OffsetUnit> offset_unit;
};

}  // namespace tokserve
