#include <algorithm>
#include <array>
#include <cstdlib>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "base/number_text.hpp"
#include "bulk/document_format.hpp"
#include "bulk/line_output.hpp"
#include "bulk/record_chunker.hpp"
#include "cli/bulk/bulk_flags.hpp"
#include "cli/bulk/bulk_run.hpp"
#include "cli/bulk/option_flags.hpp"
#include "cli/bulk/output_name.hpp"
#include "cli/bulk/run_report.hpp"
#include "cli/commands.hpp"
#include "config/command_flags.hpp"

namespace tokserve::cli {
namespace {

constexpr const char* kChunkExamples = R"(
An INPUT is a document, such as a Markdown, source or text file; a file of records, as encode reads
them; a folder; or - for standard input, which is the default. A document's name gives its --format.
A folder stands for its documents, or for its files of records if it has none or you give --field.

Each chunk is a line of JSON, with its file, its index in the document or record, and the fields
that POST /chunk gives.

Examples:
  tokserve chunk --model MODEL --max-tokens 256 docs/ > chunks.jsonl
  tokserve chunk --model MODEL --overlap-tokens 32 --field body --keep id articles.jsonl
  tokserve chunk --model MODEL --max-tokens 8 --text 'One sentence. And another one.'
)";

constexpr auto kChunkKeys = std::to_array<std::string_view>(
    {"index", "text", "start", "end", "count", "headings", "input_ids"});

struct ChunkFlags : BulkFlags {
  std::vector<std::string> texts;
  OptionFlags options;

  [[nodiscard]] std::vector<config::Setting> main_table() {
    std::vector<config::Setting> table = bulk_flag_table(*this, "text");
    table.insert(table.begin() + 1,
                 {"text", "TEXT", "", "Cut this in place of any INPUT; repeat it for more",
                  [this](std::string_view text) { texts.emplace_back(text); }});
    return table;
  }
};

bulk::InputList typed_documents(ChunkFlags& flags) {
  flags.reading.format = bulk::InputFormat::kFiles;
  flags.reading.keeps_crlf = true;
  flags.reading.encoding.clear();
  bulk::InputList inputs;
  for (const std::string& text : flags.texts) {
    inputs.files.push_back(bulk::input_from_argument("--text", text));
  }
  return inputs;
}

// A project's package.json is no data set, and a data set's README is none of its records.
void add_chosen_files(bulk::InputList folder, bool wants_records, bulk::InputList& inputs) {
  const auto is_document = [](const bulk::InputFile& file) {
    return bulk::document_format(file).has_value();
  };
  const bool takes_documents = !wants_records && std::ranges::any_of(folder.files, is_document);
  const std::size_t before = inputs.files.size();
  std::vector<std::string> of_records;
  for (bulk::InputFile& file : folder.files) {
    const bool has_records = !is_document(file) && (file.named_format() || file.binary_format);
    if (takes_documents ? is_document(file) : has_records) {
      inputs.files.push_back(std::move(file));
    } else {
      (has_records ? of_records : inputs.passed_over).push_back(file.name);
    }
  }
  std::ranges::move(folder.leftovers, std::back_inserter(inputs.leftovers));
  inputs.folders.push_back(folder.folders.front());
  if (inputs.files.size() == before) {
    throw bulk::BulkError(inputs.folders.back() + " holds no " +
                          (wants_records ? "files of records" : "documents of a known kind") +
                          "; to read files of any name, give --input-format");
  }
  if (of_records.empty()) return;
  print_note("passed over " + counted(of_records.size(), "file") +
             " of records, which --field would read: " + bulk::list_names(of_records));
}

bulk::InputList chunk_inputs(std::span<const std::string> paths, const bulk::ReadOptions& reading) {
  if (paths.empty() || reading.format) return inputs_named(paths, /*takes_any_name=*/true);
  bulk::InputList inputs;
  for (const std::string& path : paths) {
    bulk::InputList named = bulk::list_inputs({&path, 1}, /*takes_any_name=*/true);
    if (named.folders.empty()) {
      std::ranges::move(named.files, std::back_inserter(inputs.files));
    } else {
      add_chosen_files(std::move(named), reading.names_field || reading.expects_columns, inputs);
    }
  }
  return inputs;
}

bulk::InputList read_chunk_arguments(std::span<const std::string> arguments, ChunkFlags& flags) {
  std::vector<config::Setting> table = flags.main_table();
  std::ranges::move(input_format_flag_table(flags.reading), std::back_inserter(table));
  std::ranges::move(flags.options.chunk_table(), std::back_inserter(table));
  const std::vector<std::string> paths = read_bulk_flags("chunk", arguments, table, flags);
  if (!flags.texts.empty() && !paths.empty()) {
    throw config::SettingsError("give --text or files, not both; a text with spaces needs quotes");
  }
  for (const std::string& name : flags.kept) {
    if (std::ranges::find(kChunkKeys, name) == kChunkKeys.end()) continue;
    throw config::SettingsError("--keep " + name +
                                " would clash with the output's own key of that name");
  }
  flags.arrow_format = arrow_format_for_lines(flags.output);
  flags.row_noun = "chunk";
  flags.reading.reads_documents = true;
  choose_columns(flags, {flags.field.value_or("text")});
  return flags.texts.empty() ? chunk_inputs(paths, flags.reading) : typed_documents(flags);
}

// Of a Parquet or Arrow output, beside those that are kept.
std::vector<bulk::JsonType> chunk_columns(const ChunkFlags& flags, const bulk::InputList& inputs) {
  using enum bulk::JsonType::Kind;
  const core::ChunkOptions chunking = flags.options.chunking();
  const auto is_markdown = [&](const bulk::InputFile& file) {
    return (chunking.format ? chunking.format : bulk::document_format(file)) ==
           core::ChunkFormat::kMarkdown;
  };
  std::vector<bulk::JsonType> columns = {
      {"index", kInt32}, {"text", kString}, {"start", kInt32}, {"end", kInt32}, {"count", kInt32}};
  if (flags.texts.empty() && std::ranges::count(flags.kept, "file") == 0) {
    columns.insert(columns.begin(), {"file", kString});
  }
  if (std::ranges::any_of(inputs.files, is_markdown))
    columns.push_back({"headings", kList, {{"item", kString}}});
  if (chunking.return_input_ids == true)
    columns.push_back({"input_ids", kList, {{"item", kInt32}}});
  return columns;
}

}  // namespace

int chunk_command(std::span<const std::string> arguments, bulk::ArrowLibrary* arrow) {
  ChunkFlags flags;
  flags.reading.arrow = arrow;
  bulk::InputList inputs = read_chunk_arguments(arguments, flags);
  const std::vector<bulk::JsonType> columns = chunk_columns(flags, inputs);
  BulkRun run(flags, std::move(inputs));

  bulk::RecordChunker::Setup setup{{}, flags.reading.columns, run.settings()};
  setup.request.model = &run.model();
  setup.request.options = flags.options.over(run.model().defaults());
  setup.request.chunking = flags.options.chunking();
  try {
    static_cast<void>(core::plan_chunking(setup.request));
  } catch (const InputError& error) {
    if (error.cause() != ErrorCause::kMissingField) throw;
    throw config::SettingsError("give --max-tokens, as the model has no length of its own");
  }

  bulk::LineOutput lines(run.destination(), columns);
  run.start([&](bulk::RunState& state) { lines.carry(state); }, /*surveys=*/false);
  run.convert([&] { return std::make_unique<bulk::RecordChunker>(setup); },
              [&](const bulk::BlockOutput& converted) { lines.store(converted); },
              [&] { lines.complete(); });
  return EXIT_SUCCESS;
}

std::string chunk_help() {
  ChunkFlags flags;
  return std::string(kChunkExamples) +
         "\nOptions, as POST /chunk has them; --no-NAME turns one off:\n" +
         config::describe_command_flags(flags.options.chunk_table()) + "\nFlags:\n" +
         config::describe_command_flags(flags.main_table()) + "\nReading:\n" +
         config::describe_command_flags(input_format_flag_table(flags.reading));
}

}  // namespace tokserve::cli
