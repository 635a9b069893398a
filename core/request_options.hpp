#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tokenizers/encoding/options.hpp"

// A new option is a member and a row here, and its effect, mostly in plan_encoding(). The fields of
// a body and of a model's defaults, the flags and the OpenAPI schema are all read from the rows.
// The C++ library takes it as soon as its EncodeOptions has a member of the same name.
namespace tokserve::core {

// The options of an encode request as its sender gave them, in any dialect. They mean what they
// mean to `transformers`. plan_encoding() fills in what is absent.
struct RequestOptions {
  std::optional<bool> is_split_into_words;
  std::optional<bool> add_special_tokens;
  std::optional<bool> split_special_tokens;
  std::optional<bool> parse_control_tokens;
  std::optional<bool> add_prefix_space;

  std::optional<tokenizers::Truncation::Strategy> truncation;
  // `false` is absent and "do_not_pad" is kNone: only the first lets max_length imply truncation.
  std::optional<tokenizers::Padding::Strategy> padding;
  std::optional<std::size_t> max_length;
  std::optional<std::size_t> pad_to_multiple_of;
  std::optional<tokenizers::Side> truncation_side;
  std::optional<tokenizers::Side> padding_side;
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
  std::optional<bool> return_assistant_tokens_mask;
  std::optional<bool> return_labels;
  std::optional<tokenizers::OffsetUnit> offset_unit;

  [[nodiscard]] bool wants_labels() const noexcept {
    return return_assistant_tokens_mask == true || return_labels == true;
  }
};

enum class OptionGroup : std::uint8_t {
  kText,          // It decides the tokens of a text.
  kConversation,  // It decides those of a conversation.
  kReading,       // It decides those of either.
  kLength,        // It cuts or pads rows.
  kOutput,        // It says what rows hold.
};

[[nodiscard]] constexpr bool decides_tokens(OptionGroup group) noexcept {
  return group != OptionGroup::kLength && group != OptionGroup::kOutput;
}

struct OptionInfo {
  std::string_view name;
  OptionGroup group;
  std::string_view shown_default;  // Empty if it is off.
  std::string_view help;
};

// Calls visit(member, OptionInfo) for each option. member(options) is the member of that name, of
// any struct that has one; its type is the option's.
template <typename Visit>
constexpr void for_each_option(Visit visit) {
  constexpr std::string_view kModels = "the model's";
// NOLINTBEGIN(bugprone-macro-parentheses): these are names, not expressions.
#define TOKSERVE_OPTION(name, group, ...)                        \
  visit([](auto& of) -> decltype((of.name)) { return of.name; }, \
        OptionInfo{#name, OptionGroup::group, __VA_ARGS__})
  // NOLINTEND(bugprone-macro-parentheses)
  TOKSERVE_OPTION(truncation, kLength, "", "Cuts rows to max_length; true is longest_first");
  TOKSERVE_OPTION(padding, kLength, "", "Pads rows to one length; true is longest");
  TOKSERVE_OPTION(max_length, kLength, kModels,
                  "The length to cut or pad to; alone, it turns truncation on");
  TOKSERVE_OPTION(is_split_into_words, kText, "",
                  "Each text is a list of words, and offsets count within each word");
  TOKSERVE_OPTION(add_special_tokens, kReading, "true, but false for a conversation",
                  "Adds the model's own, such as [CLS]");
  TOKSERVE_OPTION(split_special_tokens, kReading, kModels,
                  "Reads their spellings as ordinary text; set it for text that you do not trust");
  TOKSERVE_OPTION(parse_control_tokens, kConversation, "",
                  "Lets the conversation's own strings spell control tokens, as in transformers; "
                  "set it only for text that you trust");
  TOKSERVE_OPTION(add_prefix_space, kReading, kModels,
                  "Only for a model whose pre-tokenizer is ByteLevel alone");
  TOKSERVE_OPTION(pad_to_multiple_of, kLength, "",
                  "Rounds the padded length up; with truncation, it must divide max_length");
  TOKSERVE_OPTION(truncation_side, kLength, kModels, "Which end is cut");
  TOKSERVE_OPTION(padding_side, kLength, kModels, "Which end is padded");
  TOKSERVE_OPTION(pad_token, kLength, kModels,
                  "Any token of the vocabulary; a model without one needs it to pad");
  TOKSERVE_OPTION(return_overflowing_tokens, kLength, "",
                  "Keeps what truncation cuts off as further rows, called windows");
  TOKSERVE_OPTION(stride, kLength, "0", "How many tokens neighbouring windows share");
  TOKSERVE_OPTION(return_attention_mask, kOutput, kModels, "0 for padding, else 1");
  TOKSERVE_OPTION(return_token_type_ids, kOutput, kModels, "The segment of each token");
  TOKSERVE_OPTION(return_special_tokens_mask, kOutput, "", "1 for special tokens and padding");
  TOKSERVE_OPTION(return_offsets_mapping, kOutput, "", "Where each token is in its text");
  TOKSERVE_OPTION(return_length, kOutput, "", "The length of each row");
  TOKSERVE_OPTION(return_tokens, kOutput, "", "The tokens' strings");
  TOKSERVE_OPTION(return_word_ids, kOutput, "", "The word that each token is from");
  TOKSERVE_OPTION(return_sequence_ids, kOutput, "", "The side of a pair that each token is from");
  TOKSERVE_OPTION(return_truncated, kOutput, "", "Whether the text did not fit");
  TOKSERVE_OPTION(return_assistant_tokens_mask, kOutput, "",
                  "For a conversation: 1 for the tokens that the assistant generates, else 0");
  TOKSERVE_OPTION(
      return_labels, kOutput, "",
      "For a conversation: the ids that the assistant generates, and -100 for the rest");
  TOKSERVE_OPTION(offset_unit, kOutput, "char",
                  "What offsets count: code points, bytes of UTF-8 or units of UTF-16");
#undef TOKSERVE_OPTION
}

}  // namespace tokserve::core
