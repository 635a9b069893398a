#include "cli/bulk/bulk_run.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/hash.hpp"
#include "base/messages.hpp"
#include "base/number_text.hpp"
#include "base/output.hpp"
#include "base/process.hpp"
#include "bulk/arrow/arrow_rows.hpp"
#include "bulk/arrow/kept_survey.hpp"
#include "bulk/block_reader.hpp"
#include "cli/bulk/run_fingerprint.hpp"
#include "cli/bulk/run_inputs.hpp"
#include "cli/bulk/run_report.hpp"
#include "config/read_settings.hpp"
#include "config/values.hpp"
#include "core/loading/load_model.hpp"

namespace tokserve::cli {
namespace {

config::Settings settings_with_one_model(const BulkFlags& flags) {
  const auto names_model = [](const std::string& flag) { return flag.starts_with("--model="); };
  if (std::ranges::count_if(flags.settings, names_model) > 1) {
    throw config::SettingsError("give --model only once");
  }
  config::Settings settings = config::read_command_settings(flags.settings);
  if (settings.models.empty())
    throw config::SettingsError("there is no model; name one with --model");
  if (!flags.chat_template.empty()) settings.models.front().chat_template = flags.chat_template;
  configure_allocator();
  return settings;
}

// Shards that start later would find the outputs of the others, and divide the input otherwise.
void refuse_output_in(const std::vector<std::string>& folders, const std::string& output) {
  const std::filesystem::path path =
      std::filesystem::weakly_canonical(std::filesystem::absolute(output));
  for (const std::string& folder : folders) {
    const std::filesystem::path root = std::filesystem::canonical(folder);
    if (std::ranges::mismatch(root, path).in1 != root.end()) continue;
    throw config::SettingsError("with --shard, the output must be outside the input folder " +
                                folder);
  }
}

// In any shard.
bool has_records(std::span<const bulk::InputFile> files, const bulk::ReadOptions& reading) {
  const std::vector<bulk::InputPart> parts =
      bulk::parts_of_shard(files, {}, /*may_cut_files=*/false);
  bulk::BlockReader reader(parts, reading, {});
  for (bulk::RecordBlock block; reader.next(block, reading.block_bytes);) {
    if (block.is_oversized || block.rows.batch || reading.format == bulk::InputFormat::kFiles ||
        !config::trimmed(view(block.text)).empty())
      return true;
  }
  return false;
}

std::unique_ptr<core::Model> load_first_model(const config::Settings& settings) {
  sources::ModelFetcher fetcher({.cache_dir = settings.cache_dir});
  auto model =
      core::build_model(core::fetch_model_parts(settings.models.front(), fetcher), settings);
  for (const std::string& warning : model->warnings()) print_note("warning: " + warning);
  return model;
}

// A pipe cannot be read again, and one file has no end before the last.
bool may_resume(const BulkFlags& flags, std::span<const bulk::InputFile> files) {
  const auto is_stored = [](const bulk::InputFile& file) { return file.size && !file.handle; };
  return flags.resumes && !flags.command.empty() && files.size() > 1 &&
         std::ranges::all_of(files, is_stored);
}

void note_kept_work(const std::filesystem::path& folder) {
  print_note("the work so far is in " + folder.string() + "; the same command goes on from there");
}

}  // namespace

BulkRun::BulkRun(const BulkFlags& flags, bulk::InputList inputs)
    : flags_(flags),
      settings_(settings_with_one_model(flags)),
      files_(numbered_files(inputs, flags.reading)),
      outputs_(flags.is_quiet ? nullptr : note_kept_work),
      arrow_output_(load_arrow_if_needed(flags, files_)),
      model_(load_first_model(settings_)),
      start_(Clock::now()) {
  outputs_.protect(files_);
  if (flags.shard.count > 1 && flags.output != "-") refuse_output_in(inputs.folders, flags.output);
  outputs_.claim(flags.output, may_resume(flags, files_));
  if (!inputs.leftovers.empty()) {
    print_note("passed over " + counted(inputs.leftovers.size(), "file") +
               " that a data set does not count as its own: " + bulk::list_names(inputs.leftovers));
  }
  if (inputs.passed_over.empty()) return;
  print_note("passed over " + counted(inputs.passed_over.size(), "file") +
             " of no known format: " + bulk::list_names(inputs.passed_over));
}

bulk::RowDestination BulkRun::destination() {
  if (!arrow_output_) return {outputs_, flags_.output, flags_.kept};
  if (!flags_.kept.empty()) {
    spool();
    if (std::ranges::all_of(files_, is_arrow_file)) {
      arrow_output_->kept_sources = bulk::kept_sources(files_, flags_.kept, arrow_output_->library);
    } else {
      arrow_output_->kept_types = find_kept_types();
    }
  }
  return {outputs_, flags_.output, flags_.kept, &*arrow_output_};
}

// Of all shards, so that their files have one schema.
std::vector<bulk::JsonType> BulkRun::find_kept_types() {
  const bulk::ReadOptions& reading = flags_.reading;
  const auto has_only_strings = [&](const bulk::InputFile& file) {
    const std::optional<bulk::InputFormat> format =
        reading.format ? reading.format : file.named_format();
    return !file.binary_format && format && bulk::RecordSyntax{*format}.is_table();
  };
  bulk::JsonTypeFinder finder(flags_.kept);
  if (std::ranges::all_of(files_, has_only_strings)) return finder.types();

  const std::size_t used = reading.columns.size() - flags_.kept.size();
  const bulk::WantedColumns columns{.names = reading.columns,
                                    .first_kept = used,
                                    .first_optional = used - reading.optional_columns.size()};
  bulk::BulkPass pass;
  pass.make_converter = [&] {
    return std::make_unique<bulk::KeptSurvey>(columns, settings_.kernel);
  };
  pass.store = [&](const bulk::BlockOutput& converted) { finder.add_lines(view(converted.text)); };
  run_pass(std::move(pass), parts_of({}), "Finding types", /*prints_notes=*/false);
  std::vector<bulk::JsonType> types = finder.types();
  for (const bulk::JsonType& type : types) {
    if (type.kind != bulk::JsonType::Kind::kJsonText) continue;
    print_note("no one type fits the values of " + in_quotes(type.name) +
               ", so each is kept as its JSON text");
  }
  return types;
}

bool BulkRun::start(bulk::Checkpoints::Carry carry, bool surveys, std::string_view sample) {
  if (!outputs_.is_resumable()) return false;
  std::uint64_t fingerprint =
      hash_words(fingerprint_of_run(flags_, settings_, *model_), hash_bytes(sample));
  // Files that are yet to be read decide whether blocks hold their kept columns.
  fingerprint = hash_words(fingerprint, arrow_output_ && arrow_output_->kept_sources ? 1 : 0);
  if (surveys) {
    fingerprint = hash_words(fingerprint, flags_.skips_bad_records ? 1 : 0);
    for (const bulk::InputFile& file : files_)
      fingerprint = bulk::stamp_file(fingerprint, file.name);
  }
  const std::vector<bulk::InputPart> parts = parts_of(flags_.shard);
  checkpoints_.emplace(outputs_, parts, fingerprint, std::move(carry));
  resumed_ = checkpoints_->start(flags_.skips_bad_records);
  resumed_.totals.text_bytes = resumed_.totals.stored_bytes = 0;  // The speed is this run's.
  if (!resumed_.refusal.empty()) {
    print_note("starting over, and not where an earlier run stopped: " +
               std::string(resumed_.refusal));
  } else if (resumed_.is_resumed && !flags_.is_quiet) {
    print_note("resuming after " + with_commas(resumed_.parts_done) + " of " +
               counted(parts.size(), "file"));
  }
  return resumed_.is_resumed;
}

void BulkRun::survey(const MakeConverter& make_converter, const Store& store) {
  spool();
  bulk::BulkPass pass;
  pass.make_converter = make_converter;
  pass.store = store;
  run_pass(std::move(pass), parts_of({}), "Measuring", /*prints_notes=*/false);
  has_surveyed_ = true;
}

void BulkRun::convert(const MakeConverter& make_converter, const Store& store,
                      const std::function<void()>& complete, const bulk::PackTotals* packed) {
  if (flags_.shard.count > 1) spool();
  bulk::BulkPass pass;
  pass.make_converter = make_converter;
  pass.store = store;
  if (!checkpoints_) start([](bulk::RunState& /*state*/) {}, /*surveys=*/false);
  const std::vector<bulk::InputPart> parts = parts_of(flags_.shard);
  if (checkpoints_) {
    if (has_surveyed_) checkpoints_->reach(0, {});
    pass.totals_before = resumed_.totals;
    pass.on_file_start = [&](const bulk::InputFile& file, const bulk::BulkTotals& totals) {
      const auto part = std::ranges::lower_bound(parts, &file, {}, &bulk::InputPart::file);
      if (part != parts.begin()) checkpoints_->reach(part - parts.begin(), totals);
      if (part + 1 == parts.end()) outputs_.end_checkpoints();
    };
  }
  bulk::BulkTotals totals = run_pass(std::move(pass), std::span(parts).subspan(resumed_.parts_done),
                                     "Working", /*prints_notes=*/true);
  if (totals.records == 0) check_empty_output(totals);

  const Clock::time_point converted = Clock::now();
  complete();
  if (packed != nullptr) totals.packed = *packed;
  // A power cut must not take the earlier output along with the new one.
  outputs_.commit(flags_.waits_for_disk.value_or(outputs_.replaces_file()));
  const Clock::time_point end = Clock::now();
  totals.idle = {idle_.for_input, idle_.for_output + (end - converted)};
  if (reports_progress() || totals.bad_records > 0) {
    print_note(closing_line(totals, flags_.row_noun, end - start_));
  } else if (!flags_.is_quiet && totals.truncated_records > 0) {
    print_note(truncation_note(totals));
  }
}

// The likely cause is a wrong flag, or a failed command before the pipe.
void BulkRun::check_empty_output(const bulk::BulkTotals& totals) const {
  const bool is_whole = flags_.shard.count == 1;
  // An earlier output of this size is as empty.
  const bool loses_rows = outputs_.replaces_file_of_other_size();
  if (totals.bad_records > 0 && (is_whole || loses_rows)) {
    throw bulk::BulkError("every record is bad, so there is no output");
  }
  if (loses_rows && (is_whole || !has_records(files_, flags_.reading))) {
    throw bulk::BulkError("the input has no records, so " + flags_.output +
                          " stays as it was; remove it first if you want it empty");
  }
}

// What was typed on the command line needs no report.
bool BulkRun::reports_progress() const noexcept {
  return !flags_.is_quiet && !files_.front().is_argument;
}

std::vector<bulk::InputPart> BulkRun::parts_of(bulk::Shard shard) const {
  return bulk::parts_of_shard(files_, shard, flags_.reading.format != bulk::InputFormat::kFiles);
}

bulk::BulkTotals BulkRun::run_pass(bulk::BulkPass pass, std::span<const bulk::InputPart> parts,
                                   std::string_view label, bool prints_notes) {
  std::uint64_t stored_bytes = 0;
  for (const bulk::InputPart& part : parts) stored_bytes += part.end - part.begin;
  const bool is_sized =
      std::ranges::all_of(files_, [](auto& file) { return file.size.has_value(); });
  const bool prints_rows = flags_.output == "-" && isatty(STDOUT_FILENO) != 0;
  ProgressBar bar(reports_progress() && !prints_rows && isatty(STDERR_FILENO) != 0, label,
                  is_sized ? stored_bytes : 0);

  pass.parts = parts;
  pass.reading = flags_.reading;
  pass.reading.is_interactive = prints_notes && outputs_.is_awaited();
  if (arrow_output_ && arrow_output_->kept_sources)
    pass.reading.unread_columns = flags_.kept.size();
  pass.skips_bad_records = flags_.skips_bad_records;
  pass.show_progress = [&](const bulk::BulkTotals& totals) { bar.show(totals); };
  pass.note = [&](const std::string& note) {
    if (!prints_notes) return;
    bar.erase();
    print_note(note);
  };
  const bulk::BulkTotals totals = bulk::run_bulk_pass(pass, *model_, settings_);
  idle_.for_input += totals.idle.for_input;
  idle_.for_output += totals.idle.for_output;
  return totals;
}

void BulkRun::spool() {
  const Clock::time_point start = Clock::now();
  bulk::spool_pipes(files_);
  idle_.for_input += Clock::now() - start;
}

bulk::InputList inputs_named(std::span<const std::string> arguments, bool takes_any_name) {
  if (!arguments.empty()) return bulk::list_inputs(arguments, takes_any_name);
  if (isatty(STDIN_FILENO) != 0) throw config::SettingsError("there is no input; see --help");
  return bulk::list_inputs(std::vector<std::string>{"-"}, takes_any_name);
}

}  // namespace tokserve::cli
