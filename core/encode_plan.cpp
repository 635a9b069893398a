#include "core/encode_plan.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

#include "base/errors.hpp"

namespace tokserve::core {
namespace {

// More than any text has tokens, and small enough that sums of lengths cannot overflow.
constexpr std::size_t kLongestLength = std::size_t{1} << 40U;

std::size_t bounded(std::size_t length) noexcept { return std::min(length, kLongestLength); }

std::size_t max_length_for(std::string_view purpose, const RequestOptions& options,
                           const Model& model) {
  if (options.max_length) return *options.max_length;
  if (const auto length = model.max_length()) return *length;
  throw InputError(
      std::string(purpose) + " needs max_length, as the model has no length of its own",
      "max_length");
}

tokenizers::Truncation plan_truncation(const RequestOptions& options, const Model& model) {
  const bool is_implied = options.max_length && !options.padding;
  tokenizers::Truncation truncation;
  truncation.strategy =
      options.truncation.value_or(is_implied ? tokenizers::Truncation::Strategy::kLongestFirst
                                             : tokenizers::Truncation::Strategy::kNone);
  if (truncation.strategy == tokenizers::Truncation::Strategy::kNone) return truncation;

  truncation.max_length = bounded(max_length_for("truncation", options, model));
  truncation.side = options.truncation_side.value_or(tokenizers::Side::kRight);
  truncation.keep_overflow = options.return_overflowing_tokens.value_or(false);
  if (truncation.keep_overflow) truncation.stride = bounded(options.stride.value_or(0));
  return truncation;
}

tokenizers::TokenId pad_id(const RequestOptions& options, const Model& model) {
  if (!options.pad_token) {
    throw InputError(
        "the model has no pad token; to pad, set pad_token to a token of its vocabulary, such as "
        "its eos_token",
        "pad_token");
  }
  const std::optional<tokenizers::TokenId> id = model.tokenizer().token_to_id(*options.pad_token);
  if (!id) throw InputError("pad_token is not a token of the model's vocabulary", "pad_token");
  return *id;
}

tokenizers::Padding plan_padding(const RequestOptions& options, const Model& model) {
  tokenizers::Padding padding;
  padding.strategy = options.padding.value_or(tokenizers::Padding::Strategy::kNone);
  if (padding.strategy == tokenizers::Padding::Strategy::kNone) return padding;

  if (padding.strategy == tokenizers::Padding::Strategy::kFixed) {
    padding.length = bounded(max_length_for("padding to max_length", options, model));
  }
  padding.multiple_of = bounded(options.pad_to_multiple_of.value_or(0));
  padding.side = options.padding_side.value_or(tokenizers::Side::kRight);
  padding.id = pad_id(options, model);
  return padding;
}

// Otherwise padding would make rows longer than truncation promised.
void check_multiple(std::size_t max_length, std::size_t multiple_of) {
  if (multiple_of != 0 && max_length % multiple_of == 0) return;
  throw InputError("with truncation and padding, max_length (" + std::to_string(max_length) +
                       ") must be a multiple of pad_to_multiple_of (" +
                       std::to_string(multiple_of) + ")",
                   "pad_to_multiple_of");
}

}  // namespace

EncodePlan plan_encoding(const RequestOptions& options, const Model& model,
                         const config::Limits& limits) {
  if (options.add_prefix_space && !model.tokenizer().accepts_prefix_space()) {
    throw InputError("add_prefix_space needs a model whose pre-tokenizer is ByteLevel alone",
                     "add_prefix_space");
  }
  const tokenizers::Truncation truncation = plan_truncation(options, model);
  const tokenizers::Padding padding = plan_padding(options, model);
  if (truncation.strategy != tokenizers::Truncation::Strategy::kNone &&
      padding.strategy != tokenizers::Padding::Strategy::kNone && options.pad_to_multiple_of) {
    check_multiple(max_length_for("truncation", options, model), *options.pad_to_multiple_of);
  }
  return {.options = {.add_special_tokens = options.add_special_tokens.value_or(true),
                      .split_special_tokens = options.split_special_tokens.value_or(false),
                      .add_prefix_space = options.add_prefix_space,
                      .offsets = options.return_offsets_mapping.value_or(false),
                      .word_ids = options.return_word_ids.value_or(false),
                      .token_strings = options.return_tokens.value_or(false),
                      .offset_unit = options.offset_unit.value_or(tokenizers::OffsetUnit::kChar),
                      .max_output_tokens = limits.max_output_tokens},
          .truncation = truncation,
          .padding = padding,
          .labels = options.wants_labels()};
}

EncodePlan plan_counting(const RequestOptions& options, const Model& model) {
  RequestOptions kept;
  for_each_option([&](auto member, const OptionInfo& info) {
    if (decides_tokens(info.group)) member(kept) = member(options);
  });
  return plan_encoding(kept, model, {.max_output_tokens = SIZE_MAX});
}

}  // namespace tokserve::core
