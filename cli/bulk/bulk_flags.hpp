#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bulk/arrow/arrow_library.hpp"
#include "bulk/record_source.hpp"
#include "bulk/shard.hpp"
#include "config/setting_table.hpp"

namespace tokserve::cli {

// What `encode`, `decode` and `chunk` are all told.
struct BulkFlags {
  struct Given {
    std::string name;
    std::string value;
  };

  // As read_bulk_flags() notes them, to tell whether an earlier run was the same.
  std::string_view command;
  std::vector<Given> given;

  std::vector<std::string> settings;  // Flags of the server's, for read_settings().
  std::optional<std::string> field;
  std::vector<std::string> kept;
  bulk::ReadOptions reading;  // But for its columns.
  std::string output = "-";
  std::optional<bulk::ArrowFormat> arrow_format;  // If the output is Parquet or Arrow.
  std::optional<bool> waits_for_disk;
  bulk::Shard shard;
  bool skips_bad_records = false;
  bool is_quiet = false;
  bool resumes = true;
  std::string chat_template;          // In place of the model's, unless it is empty.
  std::string_view row_noun = "row";  // For the closing line.
};

// The rows write to `flags`, which must outlive them.
[[nodiscard]] std::vector<config::Setting> bulk_flag_table(BulkFlags& flags,
                                                           std::string default_field);
// For what reads more than JSON Lines.
[[nodiscard]] std::vector<config::Setting> input_format_flag_table(bulk::ReadOptions& reading);

// Reads the flags of `table`, and returns the other arguments. Throws SettingsError.
[[nodiscard]] std::vector<std::string> read_bulk_flags(std::string_view command,
                                                       std::span<const std::string> arguments,
                                                       std::vector<config::Setting> table,
                                                       BulkFlags& flags);

// Sets the columns to read: those that the command uses, and then those that it keeps.
void choose_columns(BulkFlags& flags, std::vector<std::string> used);

// The place of `text` among `words`, which are written as "one|other". Throws BadValue.
[[nodiscard]] std::size_t parse_choice(std::string_view text, std::string_view words);

}  // namespace tokserve::cli
