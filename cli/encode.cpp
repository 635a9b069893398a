#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "bulk/record_encoder.hpp"
#include "bulk/row_format.hpp"
#include "cli/bulk/bulk_flags.hpp"
#include "cli/bulk/bulk_run.hpp"
#include "cli/bulk/run_report.hpp"
#include "cli/commands.hpp"
#include "cli/encode/encode_flags.hpp"
#include "cli/encode/end_token.hpp"
#include "cli/encode/output_format.hpp"
#include "cli/encode/plan_packing.hpp"
#include "config/command_flags.hpp"
#include "core/template_trials.hpp"

namespace tokserve::cli {
namespace {

constexpr const char* kEncodeExamples = R"(
An INPUT is JSON Lines, a JSON array, CSV, TSV or plain text, with or without gzip or zstd; Parquet
or Arrow; a folder of those; or - for standard input, which is the default. To read or write Parquet
and Arrow, use the tokserve command that comes with pip install 'tokserve[parquet]'.

Examples:
  tokserve encode --model openai-community/gpt2 --text 'Hello world'
  tokserve encode --model MODEL --keep id reviews.csv > ids.jsonl
  tokserve encode --model MODEL --truncation --padding max_length --output ids.npy data.jsonl.gz
  tokserve encode --model MODEL --keep id --output ids.parquet data/*.parquet
  tokserve encode --model MODEL --conversation-field messages chats.jsonl > labels.jsonl
  tokserve encode --model MODEL --format counts --output counts.jsonl corpus/
  tokserve encode --model MODEL --shard 3/16 --output part-3.npy corpus/
  tokserve encode --model MODEL --append-eos --format megatron --output data/train corpus/
  tokserve encode --model MODEL --append-eos --pack best-fit --max-length 4096 --output ids.npy corpus/
)";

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
               for (const std::uint32_t rows : converted.rows.rows_of_records) {
                 longest = std::max<std::size_t>(longest, converted.rows.row_lengths[row]);
                 row += rows;
               }
             });
  setup.plan.padding.strategy = tokenizers::Padding::Strategy::kFixed;
  setup.plan.padding.length = longest;
}

void warn_of_unread_labels(const EncodeFlags& flags) {
  const bool is_megatron = flags.chosen_format() == EncodeFormat::kMegatron;
  if (!is_megatron && flags.chosen_format() != EncodeFormat::kDatatrove) return;
  print_note(std::string("warning: ") + (is_megatron ? "Megatron's" : "datatrove's") +
             " data sets read no labels, so a trainer on " + flags.output +
             " learns the user's turns too. To fine-tune, write .parquet or .jsonl; to train on "
             "every token, give --no-return-labels");
}

}  // namespace

int encode_command(std::span<const std::string> arguments, bulk::ArrowLibrary* arrow) {
  EncodeFlags flags;
  flags.reading.arrow = arrow;
  bulk::InputList inputs = read_encode_arguments(arguments, flags);
  core::RequestOptions asked = flags.options.over({});
  BulkRun run(flags, std::move(inputs));

  core::RequestOptions options = flags.options.over(run.model().defaults());
  if (flags.conversations.is_set()) {
    default_for_conversations(options, asked, flags.chosen_format() != EncodeFormat::kCounts);
    asked.return_labels = options.return_labels;
  }
  if (flags.chosen_format() == EncodeFormat::kCounts) options = options_for_counts(options, asked);
  if (flags.chosen_format() == EncodeFormat::kTokens) {
    options.return_tokens = options.return_offsets_mapping = true;
  }
  std::optional<bulk::Packing> packing =
      plan_packing(flags, asked, run.model(), run.settings().limits, options);
  bulk::RecordEncoder::Setup setup{run.model(),
                                   options,
                                   core::plan_encoding(options, run.model(), run.settings().limits),
                                   flags.reading.columns,
                                   flags.pair_field.has_value(),
                                   run.settings().kernel,
                                   flags.conversations.columns()};
  const std::optional<tokenizers::EndToken> end_token =
      choose_end_token(flags, run.model().tokenizer(), setup.plan.options.add_special_tokens);
  if (end_token) setup.plan.options.end_token = &*end_token;

  const std::unique_ptr<bulk::RowFormat> format =
      make_row_format(flags, asked, setup, packing ? &*packing : nullptr, run.destination());
  if (options.wants_labels()) warn_of_unread_labels(flags);
  const bool surveys = setup.plan.padding.strategy == tokenizers::Padding::Strategy::kLongest;
  const auto carry = [&](bulk::RunState& state) {
    state(setup.plan.padding);
    format->carry(state);
    if (setup.conversations != nullptr) setup.conversations->carry(state);
  };
  const std::string sample =
      setup.conversations != nullptr
          ? core::sample_prompts(run.model(), setup.conversations->defaults.variables)
          : "";
  if (!run.start(carry, surveys, sample) && surveys) fix_longest_length(run, setup);
  run.convert([&] { return std::make_unique<bulk::RecordEncoder>(setup, format.get()); },
              [&](const bulk::BlockOutput& converted) { format->store(converted); },
              [&] { format->complete(); }, packing ? &packing->totals : nullptr);
  if (const std::string summary = format->summary(); !summary.empty()) print_note(summary);
  flags.conversations.warn_of_missing_columns();
  return EXIT_SUCCESS;
}

std::string encode_help() {
  EncodeFlags flags;
  return std::string(kEncodeExamples) + "\nFlags:\n" +
         config::describe_command_flags(flags.main_table()) +
         "\nFor training. With --pack, a document is cut short only by --truncation:\n" +
         config::describe_command_flags(flags.training_table()) + "\nReading:\n" +
         config::describe_command_flags(input_format_flag_table(flags.reading)) +
         "\nConversations, as role and content or in ShareGPT's spelling. Each row gets labels,\n"
         "which are -100 outside the assistant's turns, unless you give --no-return-labels:\n" +
         config::describe_command_flags(flags.conversations.table(flags)) +
         "\nOptions, as POST /tokenize has them; --no-NAME turns one off. --padding longest is of "
         "the\n"
         "whole input, which is then read twice. A .npy has only the arrays that flags ask for:\n" +
         config::describe_command_flags(flags.options.table());
}

}  // namespace tokserve::cli
