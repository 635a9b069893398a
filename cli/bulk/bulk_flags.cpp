#include "cli/bulk/bulk_flags.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "config/command_flags.hpp"
#include "config/values.hpp"

namespace tokserve::cli {
namespace {

// As InputFormat has them.
constexpr const char* kInputFormats = "jsonl|csv|tsv|lines|files|parquet|arrow";

bulk::Shard parse_shard(std::string_view text) {
  constexpr std::size_t kMostShards = 1'000'000;
  const std::size_t slash = text.find('/');
  try {
    const std::size_t count = config::parse_count(text.substr(slash + 1), 1, kMostShards);
    return {config::parse_count(text.substr(0, slash), 0, count - 1), count};
  } catch (const config::BadValue&) {
    throw config::BadValue("I/N, where I counts from 0 to N-1", text);
  }
}

char parse_delimiter(std::string_view text) {
  if (text == "\\t" || config::lower_case(text) == "tab") return '\t';
  if (text.size() != 1 || text.find_first_of("\"\r\n") != std::string_view::npos) {
    throw config::BadValue("one ASCII character, or tab", text);
  }
  return text[0];
}

std::size_t parse_size_up_to(std::string_view text, std::size_t most) {
  const std::size_t size = config::parse_size(text);
  if (size == 0 || size > most)
    throw config::BadValue("from 1 to " + config::format_size(most), text);
  return size;
}

// Its value is checked by read_settings().
config::Setting passed_on(config::Setting row, BulkFlags& flags) {
  row.assign = [&flags, flag = "--" + std::string(row.name) + '='](std::string_view text) {
    flags.settings.push_back(flag + std::string(text));
  };
  return row;
}

void add_server_settings(BulkFlags& flags, std::vector<config::Setting>& table) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"cache-dir", "compiled-cache", "pool-size", "cache-bytes", "kernel", "rank-encoding",
       "rank-pattern", "rank-special-tokens"});
  config::Settings defaults;
  table.push_back(
      passed_on({"max-output-tokens", "N", std::to_string(defaults.limits.max_output_tokens),
                 "The most tokens of one record, padding included", nullptr},
                flags));
  for (const config::Setting& row : config::setting_table(defaults)) {
    if (std::ranges::find(kNames, row.name) == kNames.end()) continue;
    table.push_back(passed_on(row, flags));
    table.back().shown_default.clear();  // Some depend on the machine.
  }
}

}  // namespace

std::vector<config::Setting> bulk_flag_table(BulkFlags& flags, std::string default_field) {
  bulk::ReadOptions& reading = flags.reading;
  std::vector<config::Setting> table = {
      passed_on({"model", "SOURCE", "",
                 "A folder, a file, a name on the hub or at OpenAI, or a URL", nullptr},
                flags),
      {"field", "COLUMN", std::move(default_field), "The column or key to read",
       [&](std::string_view text) { flags.field = text; }},
      {"keep", "COLUMN", "", "Carry it into the output; repeat it for more",
       [&](std::string_view text) {
         if (std::ranges::find(flags.kept, text) == flags.kept.end()) flags.kept.emplace_back(text);
       }},
      {"output", "FILE", "standard output", "It appears whole or not at all",
       [&](std::string_view text) {
         if (text.empty()) throw config::BadValue("must not be empty");
         flags.output = text;
       }},
      {"sync", "", "when it replaces a file", "Wait until the output is on the disk",
       [&](std::string_view text) { flags.waits_for_disk = config::parse_switch(text); }},
      {"resume", "", "on", "A run over several files goes on where it was stopped",
       [&](std::string_view text) { flags.resumes = config::parse_switch(text); }},
      {"on-error", "stop|skip", "stop", "What a bad record does; those skipped are listed",
       [&](std::string_view text) {
         flags.skips_bad_records = parse_choice(text, "stop|skip") == 1;
       }},
      {"shard", "I/N", "", "Do only part I of N, counted from 0",
       [&](std::string_view text) { flags.shard = parse_shard(text); }},
      passed_on({"workers", "N", "one for each core", "Threads that convert records", nullptr},
                flags),
      {"quiet", "", "", "No progress bar and no closing line",
       [&](std::string_view text) { flags.is_quiet = config::parse_switch(text); }},
      {"max-record-bytes", "SIZE", config::format_size(reading.max_record_bytes),
       "The largest record",
       [&](std::string_view text) {
         reading.max_record_bytes = parse_size_up_to(text, kGiB - kMiB);
       }},
      {"block-bytes", "SIZE", config::format_size(reading.block_bytes),
       "The most that is read at a time",
       [&](std::string_view text) { reading.block_bytes = parse_size_up_to(text, 64 * kMiB); }},
      passed_on(
          {"config", "FILE", "", "The server's file of settings; its first model is used", nullptr},
          flags),
  };
  add_server_settings(flags, table);
  return table;
}

std::vector<config::Setting> input_format_flag_table(bulk::ReadOptions& reading) {
  return {
      {"input-format", kInputFormats, "by name",
       "jsonl may be one array too; lines and files are plain text",
       [&](std::string_view text) {
         reading.format = static_cast<bulk::InputFormat>(parse_choice(text, kInputFormats));
       }},
      {"delimiter", "CHARACTER", "by its header", "Of a table",
       [&](std::string_view text) { reading.delimiter = parse_delimiter(text); }},
      {"quoting", "", "", "With --no-quoting, quotes in a table are only text",
       [&](std::string_view text) { reading.has_quotes = config::parse_switch(text); }},
      {"keep-crlf", "", "", "Do not read CRLF within a text as LF",
       [&](std::string_view text) { reading.keeps_crlf = config::parse_switch(text); }},
      {"encoding", "NAME", "UTF-8", "Of files without a byte order mark",
       [&](std::string_view text) { reading.encoding = text; }},
  };
}

std::vector<std::string> read_bulk_flags(std::string_view command,
                                         std::span<const std::string> arguments,
                                         std::vector<config::Setting> table, BulkFlags& flags) {
  flags.command = command;
  for (config::Setting& row : table) {
    row.assign = [&flags, name = row.name, assign = std::move(row.assign)](std::string_view text) {
      assign(text);
      flags.given.push_back({std::string(name), std::string(text)});
    };
  }
  return config::read_command_flags(arguments, table);
}

void choose_columns(BulkFlags& flags, std::vector<std::string> used) {
  bulk::ReadOptions& reading = flags.reading;
  reading.names_field = flags.field.has_value();
  reading.expects_columns = used != std::vector<std::string>{"text"};
  reading.columns = std::move(used);
  for (const std::string& name : flags.kept) {
    reading.columns.push_back(name);
    if (name != "file" && name != "text") reading.expects_columns = true;
  }
}

std::size_t parse_choice(std::string_view text, std::string_view words) {
  const std::string listed = '|' + std::string(words) + '|';
  const std::size_t at = listed.find('|' + config::lower_case(text) + '|');
  if (at == std::string::npos || text.find('|') != std::string_view::npos) {
    throw config::BadValue("one of " + std::string(words), text);
  }
  return std::ranges::count(listed.substr(0, at), '|');
}

}  // namespace tokserve::cli
