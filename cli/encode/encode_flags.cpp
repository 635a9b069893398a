#include "cli/encode/encode_flags.hpp"

#include <algorithm>
#include <iterator>
#include <string_view>
#include <utility>

#include "base/json_writer.hpp"
#include "cli/bulk/bulk_run.hpp"
#include "config/values.hpp"

namespace tokserve::cli {
namespace {

// As their enumerations have them.
constexpr const char* kEncodeFormats =
    "jsonl|npy|parquet|arrow|arrow-stream|megatron|datatrove|counts|tokens";
constexpr const char* kPackStrategies = "wrapped|best-fit";

// The texts go the way of any input, as JSON Lines.
bulk::InputList typed_inputs(EncodeFlags& flags) {
  Output lines;
  for (const std::string& text : flags.texts) {
    append(lines, R"({"text":)");
    append_json_string(lines, text);
    append(lines, R"(,"text_pair":)");
    append_json_string(lines, flags.text_pair.value_or(""));
    append(lines, "}\n");
  }
  bulk::ArrowLibrary* const arrow = flags.reading.arrow;
  flags.reading = {};
  flags.reading.arrow = arrow;
  flags.reading.format = bulk::InputFormat::kJsonLines;
  flags.field = "text";
  flags.pair_field = "text_pair";
  return {{bulk::input_from_argument("--text", view(lines))}, {}, {}};
}

std::optional<bulk::ArrowFormat> arrow_format_of_output(const EncodeFlags& flags) {
  switch (flags.chosen_format()) {
    case EncodeFormat::kCounts: return arrow_format_for_lines(flags.output);
    case EncodeFormat::kParquet:
      check_output_name(flags.output, OutputKind::kParquet);
      return bulk::ArrowFormat::kParquet;
    case EncodeFormat::kArrow:
      check_output_name(flags.output, OutputKind::kArrow);
      return arrow_format_for_lines(flags.output).value_or(bulk::ArrowFormat::kIpcFile);
    case EncodeFormat::kArrowStream:
      check_output_name(flags.output, OutputKind::kArrow);
      return bulk::ArrowFormat::kIpcStream;
    default: return std::nullopt;
  }
}

}  // namespace

std::vector<config::Setting> EncodeFlags::main_table() {
  std::vector<config::Setting> table = bulk_flag_table(*this, "text");
  table.insert(table.begin() + 1,
               {{"text", "TEXT", "", "Encode this in place of any INPUT; repeat it for more",
                 [this](std::string_view text) { texts.emplace_back(text); }},
                {"text-pair", "TEXT", "", "The second text of a pair",
                 [this](std::string_view text) { text_pair = text; }},
                {"format", kEncodeFormats, "",
                 "By default as the output's name says; tokens for --text; else jsonl",
                 [this](std::string_view text) {
                   format = static_cast<EncodeFormat>(parse_choice(text, kEncodeFormats));
                 }},
                {"pair-field", "COLUMN", "", "The column or key of a pair's second text",
                 [this](std::string_view text) { pair_field = text; }}});
  return table;
}

std::vector<config::Setting> EncodeFlags::training_table() {
  return {
      {"append-eos", "", "", "End each document with the model's end token",
       [this](std::string_view text) { appends_eos = config::parse_switch(text); }},
      {"eos-token", "TOKEN", "", "End it with this token instead",
       [this](std::string_view text) {
         eos_token = text;
         appends_eos = true;
       }},
      {"pack", kPackStrategies, "",
       "Join documents into rows of --max-length, with their seq_lengths",
       [this](std::string_view text) {
         pack = static_cast<bulk::Packing::Strategy>(parse_choice(text, kPackStrategies));
       }},
      {"return-position-ids", "", "", "With --pack: each token's place in its document",
       [this](std::string_view text) { returns_position_ids = config::parse_switch(text); }},
  };
}

EncodeFormat EncodeFlags::chosen_format() const {
  if (format) return *format;
  if (kind_named_by(output) == OutputKind::kNpy) return EncodeFormat::kNpy;
  if (kind_named_by(output) == OutputKind::kParquet) return EncodeFormat::kParquet;
  if (kind_named_by(output) == OutputKind::kArrow) return EncodeFormat::kArrow;
  if (kind_named_by(output) == OutputKind::kDatatrove) return EncodeFormat::kDatatrove;
  return texts.empty() || output != "-" || pack ? EncodeFormat::kJsonLines : EncodeFormat::kTokens;
}

OutputKind EncodeFlags::output_kind() const {
  if (chosen_format() == EncodeFormat::kNpy) return OutputKind::kNpy;
  return chosen_format() == EncodeFormat::kTokens ? OutputKind::kPlainText : OutputKind::kJsonLines;
}

bulk::InputList read_encode_arguments(std::span<const std::string> arguments, EncodeFlags& flags) {
  std::vector<config::Setting> table = flags.main_table();
  std::ranges::move(flags.training_table(), std::back_inserter(table));
  std::ranges::move(input_format_flag_table(flags.reading), std::back_inserter(table));
  std::ranges::move(flags.conversations.table(flags), std::back_inserter(table));
  std::ranges::move(flags.options.table(), std::back_inserter(table));
  const std::vector<std::string> paths = read_bulk_flags("encode", arguments, table, flags);
  if (!flags.texts.empty() && !paths.empty()) {
    throw config::SettingsError("give --text or files, not both; a text with spaces needs quotes");
  }
  if (flags.text_pair && flags.texts.empty()) {
    throw config::SettingsError(
        "--text-pair needs --text; in files, name the column with --pair-field");
  }
  flags.conversations.settle(flags, flags.options.over({}),
                             !flags.texts.empty() || flags.pair_field);
  if (flags.chosen_format() == EncodeFormat::kMegatron) {
    flags.output = megatron_output(flags.output);
  } else if (flags.chosen_format() == EncodeFormat::kDatatrove) {
    flags.output = datatrove_output(flags.output);
  } else {
    flags.arrow_format = arrow_format_of_output(flags);
    if (!flags.arrow_format) check_output_name(flags.output, flags.output_kind());
  }
  bulk::InputList inputs = flags.texts.empty()
                               ? inputs_named(paths, flags.reading.format.has_value())
                               : typed_inputs(flags);

  if (flags.conversations.is_set()) return inputs;
  std::vector<std::string> used = {flags.field.value_or("text")};
  if (flags.pair_field) used.push_back(*flags.pair_field);
  choose_columns(flags, std::move(used));
  return inputs;
}

}  // namespace tokserve::cli
