#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/json_writer.hpp"
#include "bulk/record_encoder.hpp"
#include "bulk/row_format.hpp"
#include "cli/bulk/bulk_flags.hpp"
#include "cli/bulk/bulk_run.hpp"
#include "cli/bulk/option_flags.hpp"
#include "cli/bulk/output_name.hpp"
#include "cli/bulk/run_report.hpp"
#include "cli/commands.hpp"
#include "config/command_flags.hpp"

namespace tokserve::cli {
namespace {

enum class EncodeFormat : std::uint8_t { kJsonLines, kNpy, kCounts, kTokens };
constexpr const char* kEncodeFormats = "jsonl|npy|counts|tokens";

constexpr const char* kEncodeExamples = R"(
An INPUT is JSON Lines, a JSON array, CSV, TSV or plain text, with or without gzip or zstd; or a
folder of those; or - for standard input, which is the default.

Examples:
  tokserve encode --model openai-community/gpt2 --text 'Hello world'
  tokserve encode --model MODEL --keep id reviews.csv > ids.jsonl
  tokserve encode --model MODEL --truncation --padding max_length --output ids.npy data.jsonl.gz
  tokserve encode --model MODEL --format counts --output counts.jsonl corpus/
  tokserve encode --model MODEL --shard 3/16 --output part-3.npy corpus/
)";

struct EncodeFlags : BulkFlags {
  std::optional<EncodeFormat> format;
  std::optional<std::string> pair_field;
  std::vector<std::string> texts;
  std::optional<std::string> text_pair;
  OptionFlags options;

  [[nodiscard]] std::vector<config::Setting> main_table() {
    std::vector<config::Setting> table = bulk_flag_table(*this, "text");
    table.insert(
        table.begin() + 1,
        {{"text", "TEXT", "", "Encode this in place of any INPUT; repeat it for more",
          [this](std::string_view text) { texts.emplace_back(text); }},
         {"text-pair", "TEXT", "", "The second text of a pair",
          [this](std::string_view text) { text_pair = text; }},
         {"format", kEncodeFormats, "", "By default npy for a .npy, tokens for --text, else jsonl",
          [this](std::string_view text) {
            format = static_cast<EncodeFormat>(parse_choice(text, kEncodeFormats));
          }},
         {"pair-field", "COLUMN", "", "The column or key of a pair's second text",
          [this](std::string_view text) { pair_field = text; }}});
    return table;
  }

  [[nodiscard]] EncodeFormat chosen_format() const {
    if (format) return *format;
    if (kind_named_by(output) == OutputKind::kNpy) return EncodeFormat::kNpy;
    return texts.empty() || output != "-" ? EncodeFormat::kJsonLines : EncodeFormat::kTokens;
  }

  [[nodiscard]] OutputKind output_kind() const {
    if (chosen_format() == EncodeFormat::kNpy) return OutputKind::kNpy;
    return chosen_format() == EncodeFormat::kTokens ? OutputKind::kPlainText
                                                    : OutputKind::kJsonLines;
  }
};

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
  flags.reading = {};
  flags.reading.format = bulk::InputFormat::kJsonLines;
  flags.field = "text";
  flags.pair_field = "text_pair";
  return {{bulk::input_from_argument("--text", view(lines))}, {}, {}};
}

bulk::InputList read_encode_arguments(std::span<const std::string> arguments, EncodeFlags& flags) {
  std::vector<config::Setting> table = flags.main_table();
  std::ranges::move(input_format_flag_table(flags.reading), std::back_inserter(table));
  std::ranges::move(flags.options.table(), std::back_inserter(table));
  const std::vector<std::string> paths = config::read_command_flags(arguments, table);
  if (!flags.texts.empty() && !paths.empty()) {
    throw config::SettingsError("give --text or files, not both; a text with spaces needs quotes");
  }
  if (flags.text_pair && flags.texts.empty()) {
    throw config::SettingsError(
        "--text-pair needs --text; in files, name the column with --pair-field");
  }
  check_output_name(flags.output, flags.output_kind());
  bulk::InputList inputs = flags.texts.empty()
                               ? inputs_named(paths, flags.reading.format.has_value())
                               : typed_inputs(flags);

  std::vector<std::string>& columns = flags.reading.columns;
  columns = {flags.field.value_or("text")};
  if (flags.pair_field) columns.push_back(*flags.pair_field);
  flags.reading.names_field = flags.field.has_value();
  flags.reading.expects_columns = columns != std::vector<std::string>{"text"};
  for (const std::string& name : flags.kept) {
    columns.push_back(name);
    if (name != "file" && name != "text") flags.reading.expects_columns = true;
  }
  return inputs;
}

// A count is of the whole text, whatever the model's defaults say.
core::RequestOptions options_for_counts(core::RequestOptions options,
                                        const core::RequestOptions& asked) {
  if (asked.truncation.value_or(tokenizers::Truncation::Strategy::kNone) !=
          tokenizers::Truncation::Strategy::kNone ||
      asked.padding.value_or(tokenizers::Padding::Strategy::kNone) !=
          tokenizers::Padding::Strategy::kNone) {
    throw config::SettingsError(
        "--format counts takes no --truncation or --padding; --max-length alone "
        "sets the limit to compare with");
  }
  options.truncation = tokenizers::Truncation::Strategy::kNone;
  options.padding = tokenizers::Padding::Strategy::kNone;
  return options;
}

// A data set is one batch: its longest first window sets the length, for every block and shard.
void fix_longest_length(BulkRun& run, bulk::RecordEncoder::Setup& setup) {
  bulk::RecordEncoder::Setup unpadded = setup;
  unpadded.plan.padding = {};
  tokenizers::EncodeOptions& options = unpadded.plan.options;
  options.offsets = options.word_ids = options.token_strings = false;
  std::size_t longest = 0;
  run.survey([&] { return std::make_unique<bulk::RecordEncoder>(unpadded, nullptr); },
             [&](const bulk::BlockOutput& converted) {
               std::size_t row = 0;
               for (const std::uint32_t rows : converted.rows_of_records) {
                 longest = std::max<std::size_t>(longest, converted.row_lengths[row]);
                 row += rows;
               }
             });
  setup.plan.padding.strategy = tokenizers::Padding::Strategy::kFixed;
  setup.plan.padding.length = longest;
}

std::unique_ptr<bulk::RowFormat> make_row_format(const EncodeFlags& flags,
                                                 core::RequestOptions asked,
                                                 const bulk::RecordEncoder::Setup& setup,
                                                 bulk::OutputSet& outputs) {
  const bulk::RowDestination to{outputs, flags.output, flags.kept};
  switch (flags.chosen_format()) {
    case EncodeFormat::kJsonLines: return bulk::make_json_lines_format(to, setup.options);
    case EncodeFormat::kTokens: return bulk::make_token_table_format(to);
    case EncodeFormat::kCounts:
      return bulk::make_counts_format(
          to, asked.max_length ? asked.max_length : setup.model.max_length());
    case EncodeFormat::kNpy: break;
  }
  if (setup.model.tokenizer().id_limit() > tokenizers::TokenId{INT32_MAX}) {
    throw config::SettingsError("this model's ids are too large for the 32-bit integers of a .npy");
  }
  asked.return_overflowing_tokens = setup.options.return_overflowing_tokens;
  return bulk::make_npy_format(to, asked, setup.plan.padding);
}

}  // namespace

int encode_command(std::span<const std::string> arguments) {
  EncodeFlags flags;
  bulk::InputList inputs = read_encode_arguments(arguments, flags);
  const core::RequestOptions asked = flags.options.over({});
  BulkRun run(flags, std::move(inputs));

  core::RequestOptions options = flags.options.over(run.model().defaults());
  if (flags.chosen_format() == EncodeFormat::kCounts) options = options_for_counts(options, asked);
  if (flags.chosen_format() == EncodeFormat::kTokens) {
    options.return_tokens = options.return_offsets_mapping = true;
  }
  bulk::RecordEncoder::Setup setup{run.model(),
                                   options,
                                   core::plan_encoding(options, run.model(), run.settings().limits),
                                   flags.reading.columns,
                                   flags.pair_field.has_value(),
                                   run.settings().kernel};

  const std::unique_ptr<bulk::RowFormat> format =
      make_row_format(flags, asked, setup, run.outputs());
  if (setup.plan.padding.strategy == tokenizers::Padding::Strategy::kLongest)
    fix_longest_length(run, setup);
  run.convert([&] { return std::make_unique<bulk::RecordEncoder>(setup, format.get()); },
              [&](const bulk::BlockOutput& converted) { format->store(converted); },
              [&] { format->complete(); });
  if (const std::string summary = format->summary(); !summary.empty()) print_note(summary);
  return EXIT_SUCCESS;
}

std::string encode_help() {
  EncodeFlags flags;
  return std::string(kEncodeExamples) + "\nFlags:\n" +
         config::describe_command_flags(flags.main_table()) + "\nReading:\n" +
         config::describe_command_flags(input_format_flag_table(flags.reading)) +
         "\nOptions, as POST /tokenize has them; --no-NAME turns one off. --padding longest is of "
         "the\n"
         "whole input, which is then read twice. A .npy has only the arrays that flags ask for:\n" +
         config::describe_command_flags(flags.options.table());
}

}  // namespace tokserve::cli
