#include <simdjson.h>

#include <cstdint>
#include <string>

#include "library/bridge.hpp"

namespace tokserve {
namespace {

engine::Truncation::Strategy in_engine(v1::Truncation truncation) noexcept {
  using Strategy = engine::Truncation::Strategy;
  switch (truncation) {
    case v1::Truncation::kLongestFirst: return Strategy::kLongestFirst;
    case v1::Truncation::kOnlyFirst: return Strategy::kOnlyFirst;
    case v1::Truncation::kOnlySecond: return Strategy::kOnlySecond;
    case v1::Truncation::kDoNotTruncate: break;
  }
  return Strategy::kNone;
}

engine::Padding::Strategy in_engine(v1::Padding padding) noexcept {
  using Strategy = engine::Padding::Strategy;
  switch (padding) {
    case v1::Padding::kLongest: return Strategy::kLongest;
    case v1::Padding::kMaxLength: return Strategy::kFixed;
    case v1::Padding::kDoNotPad: break;
  }
  return Strategy::kNone;
}

engine::Side in_engine(v1::Side side) noexcept {
  return side == v1::Side::kLeft ? engine::Side::kLeft : engine::Side::kRight;
}

engine::OffsetUnit in_engine(v1::OffsetUnit unit) noexcept {
  switch (unit) {
    case v1::OffsetUnit::kByte: return engine::OffsetUnit::kByte;
    case v1::OffsetUnit::kUtf16: return engine::OffsetUnit::kUtf16;
    case v1::OffsetUnit::kChar: break;
  }
  return engine::OffsetUnit::kChar;
}

// Null if the text is fine.
const char* fault_of(std::string_view text) noexcept {
  if (text.size() >= kGiB) return " must be shorter than 1 GiB";
  return simdjson::validate_utf8(text) ? nullptr : " is not valid UTF-8";
}

}  // namespace

RequestOptions request_options(const v1::EncodeOptions& given, const Model& model) {
  RequestOptions options = model.defaults();
  options.add_special_tokens = given.add_special_tokens;
  if (given.split_special_tokens) options.split_special_tokens = given.split_special_tokens;
  options.add_prefix_space = given.add_prefix_space;

  if (given.truncation) options.truncation = in_engine(*given.truncation);
  if (given.padding) options.padding = in_engine(*given.padding);
  options.max_length = given.max_length;
  options.pad_to_multiple_of = given.pad_to_multiple_of;
  if (given.truncation_side) options.truncation_side = in_engine(*given.truncation_side);
  if (given.padding_side) options.padding_side = in_engine(*given.padding_side);
  if (given.pad_token) options.pad_token = given.pad_token;
  options.return_overflowing_tokens = given.return_overflowing_tokens;
  options.stride = given.stride;

  if (given.return_token_type_ids) options.return_token_type_ids = given.return_token_type_ids;
  if (given.return_attention_mask) options.return_attention_mask = given.return_attention_mask;
  options.return_special_tokens_mask = given.return_special_tokens_mask;
  options.return_offsets_mapping = given.return_offsets_mapping;
  options.return_tokens = given.return_tokens;
  options.return_word_ids = given.return_word_ids;
  options.return_sequence_ids = given.return_sequence_ids;
  options.offset_unit = in_engine(given.offset_unit);
  return options;
}

void fill_batch_input(std::span<const v1::Input> inputs, bool is_batch, BatchInput& batch) {
  batch.texts.clear();
  batch.samples.clear();
  const auto add = [&](std::string_view text, std::string field) -> BatchInput::Sequence {
    if (text.empty()) text = "";  // An empty view may be null.
    if (const char* fault = fault_of(text)) {
      if (is_batch) field += '[' + std::to_string(batch.samples.size()) + ']';
      throw engine::InputError(field + fault);
    }
    batch.texts.push_back(text);
    return {static_cast<std::uint32_t>(batch.texts.size() - 1), 1};
  };
  for (const v1::Input& input : inputs) {
    BatchInput::Sample sample{add(input.text(), "text"), std::nullopt};
    if (const auto pair = input.text_pair(); pair && (is_batch || !pair->empty())) {
      sample.second = add(*pair, "text_pair");
    }
    batch.samples.push_back(sample);
  }
}

}  // namespace tokserve
