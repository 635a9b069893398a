#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bulk/line_output.hpp"
#include "bulk/record_decoder.hpp"
#include "bulk/token_names.hpp"
#include "cli/bulk/bulk_flags.hpp"
#include "cli/bulk/bulk_run.hpp"
#include "cli/bulk/output_name.hpp"
#include "cli/commands.hpp"
#include "config/command_flags.hpp"
#include "config/values.hpp"

namespace tokserve::cli {
namespace {

constexpr const char* kDecodeExamples = R"(
An INPUT is what encode writes: JSON Lines, with or without gzip or zstd, Parquet, Arrow, a .npy,
a .ds, or the prefix of Megatron's .bin and .idx; a folder of those; or - for standard input, which
is the default.

Examples:
  tokserve decode --model openai-community/gpt2 15496 995
  tokserve decode --model MODEL --skip-special-tokens --keep id ids.jsonl > texts.jsonl
  tokserve decode --model MODEL --format text ids.npy | head
)";

struct DecodeFlags : BulkFlags {
  bool skips_special_tokens = false;
  std::optional<bool> writes_plain_text;

  [[nodiscard]] std::vector<config::Setting> table() {
    std::vector<config::Setting> rows = bulk_flag_table(*this, "input_ids");
    rows.insert(
        rows.begin() + 1,
        {{"skip-special-tokens", "", "", "Leave them out of the text",
          [this](std::string_view text) { skips_special_tokens = config::parse_switch(text); }},
         {"format", "jsonl|text", "", "By default text for typed ids, else jsonl",
          [this](std::string_view text) {
            writes_plain_text = parse_choice(text, "jsonl|text") == 1;
          }}});
    return rows;
  }
};

// A record of the arguments if they are all ids, such as 1 2 3 or "[1, 2, 3]".
std::optional<std::string> typed_record(const std::vector<std::string>& arguments) {
  std::string typed;
  for (const std::string& argument : arguments) typed += argument + ' ';
  constexpr std::string_view kBetween = "[], \t\n";
  if (typed.find_first_not_of(std::string(kBetween) + "-0123456789") != std::string::npos ||
      typed.find_first_of("[0123456789") == std::string::npos) {
    return std::nullopt;
  }
  // Rows must stay apart, so a list of lists is taken as the JSON that it is.
  if (std::ranges::count(typed, '[') > 1) {
    std::ranges::replace(typed, '\n', ' ');
    return R"({"input_ids":)" + typed + '}';
  }
  std::string ids;
  for (std::size_t at = typed.find_first_not_of(kBetween); at != std::string::npos;) {
    const std::size_t end = typed.find_first_of(kBetween, at);
    ids.append(ids.empty() ? "" : ",").append(typed, at, end - at);
    at = typed.find_first_not_of(kBetween, end);
  }
  return R"({"input_ids":[)" + ids + "]}";
}

}  // namespace

int decode_command(std::span<const std::string> arguments, bulk::ArrowLibrary* arrow) {
  DecodeFlags flags;
  flags.reading.arrow = arrow;
  const std::vector<std::string> others =
      read_bulk_flags("decode", arguments, flags.table(), flags);
  bulk::InputList inputs;
  if (const std::optional<std::string> record = typed_record(others)) {
    inputs.files.push_back(bulk::input_from_argument("the command line", *record));
    flags.field.reset();
    flags.writes_plain_text = flags.writes_plain_text.value_or(!kind_named_by(flags.output));
  } else {
    inputs = others.empty() ? inputs_named(others, /*takes_any_name=*/false)
                            : bulk::list_inputs(bulk::with_token_files(others),
                                                /*takes_any_name=*/false, /*takes_ids=*/true);
  }
  if (!flags.kept.empty() && flags.writes_plain_text == true) {
    throw config::SettingsError("--keep needs --format jsonl");
  }
  if (std::ranges::find(flags.kept, "text") != flags.kept.end()) {
    throw config::SettingsError("--keep text would clash with the output's own text");
  }
  if (flags.writes_plain_text == true) {
    check_output_name(flags.output, OutputKind::kPlainText);
  } else {
    flags.arrow_format = arrow_format_for_lines(flags.output);
  }
  flags.reading.format = bulk::InputFormat::kJsonLines;
  flags.reading.columns = flags.kept;
  flags.reading.columns.insert(flags.reading.columns.begin(), flags.field.value_or("input_ids"));

  BulkRun run(flags, std::move(inputs));
  bulk::LineOutput lines(run.destination(), {{"text", bulk::JsonType::Kind::kString}});
  const bulk::RecordDecoder::Setup setup{.tokenizer = run.model().tokenizer(),
                                         .columns = flags.reading.columns,
                                         .skips_special_tokens = flags.skips_special_tokens,
                                         .writes_plain_text = flags.writes_plain_text == true,
                                         .has_line_for_each_row = flags.arrow_format.has_value(),
                                         .kernel = run.settings().kernel};
  run.start([&](bulk::RunState& state) { lines.carry(state); }, /*surveys=*/false);
  run.convert([&] { return std::make_unique<bulk::RecordDecoder>(setup); },
              [&](const bulk::BlockOutput& converted) { lines.store(converted); },
              [&] { lines.complete(); });
  return EXIT_SUCCESS;
}

std::string decode_help() {
  DecodeFlags flags;
  return std::string(kDecodeExamples) + "\nFlags:\n" +
         config::describe_command_flags(flags.table());
}

}  // namespace tokserve::cli
