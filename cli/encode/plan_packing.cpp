#include "cli/encode/plan_packing.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "core/encode_plan.hpp"

namespace tokserve::cli {
namespace {

void refuse_what_is_of_a_record(const EncodeFlags& flags, const core::RequestOptions& asked) {
  const auto refuse = [](bool is_given, const std::string& flag) {
    if (!is_given) return;
    throw config::SettingsError(flag + " tells of one record, and --pack puts several in a row");
  };
  refuse(!flags.kept.empty(), "--keep");
  refuse(asked.return_truncated == true, "--return-truncated");
  refuse(asked.return_offsets_mapping == true, "--return-offsets-mapping");
  refuse(asked.return_word_ids == true, "--return-word-ids");
  refuse(asked.return_sequence_ids == true, "--return-sequence-ids");
  refuse(asked.return_tokens == true, "--return-tokens");
}

std::uint32_t packed_length(const core::RequestOptions& options, const core::Model& model,
                            const config::Limits& limits) {
  const std::optional<std::size_t> length =
      options.max_length ? options.max_length : model.max_length();
  if (!length) {
    throw config::SettingsError("--pack needs --max-length, as the model has no length of its own");
  }
  const std::size_t most = std::min<std::size_t>(limits.max_output_tokens, INT32_MAX);
  if (*length == 0 || *length > most) {
    throw config::SettingsError("with --pack, --max-length must be from 1 to " +
                                std::to_string(most));
  }
  return static_cast<std::uint32_t>(*length);
}

}  // namespace

std::optional<bulk::Packing> plan_packing(const EncodeFlags& flags,
                                          const core::RequestOptions& asked,
                                          const core::Model& model, const config::Limits& limits,
                                          core::RequestOptions& options) {
  if (!flags.pack) {
    if (flags.returns_position_ids)
      throw config::SettingsError("--return-position-ids needs --pack");
    return std::nullopt;
  }
  if (flags.chosen_format() == EncodeFormat::kCounts ||
      flags.chosen_format() == EncodeFormat::kTokens) {
    throw config::SettingsError("--pack needs another --format than counts or tokens");
  }
  refuse_what_is_of_a_record(flags, asked);
  bulk::Packing packing{*flags.pack, packed_length(options, model, limits), {}, {}};
  options.truncation = asked.truncation.value_or(tokenizers::Truncation::Strategy::kNone);

  constexpr auto kNoPadding = tokenizers::Padding::Strategy::kNone;
  if (asked.padding.value_or(kNoPadding) != kNoPadding) {
    options.padding = tokenizers::Padding::Strategy::kFixed;
    // Sequence lengths count from a row's start, whichever side the model pads prompts on.
    options.padding_side = asked.padding_side;
    packing.padding = core::plan_encoding(options, model, limits).padding;
    if (packing.length % std::max<std::size_t>(packing.padding.multiple_of, 1) != 0) {
      throw config::SettingsError("with --pack, --pad-to-multiple-of must divide --max-length");
    }
  }
  options.padding = kNoPadding;
  return packing;
}

}  // namespace tokserve::cli
