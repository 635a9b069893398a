#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bulk/input_files.hpp"
#include "bulk/record_syntax.hpp"
#include "config/settings.hpp"

namespace tokserve::bulk {

class ArrowLibrary;

// What the user has said about the input. The rest is found out for each file.
struct ReadOptions {
  std::optional<InputFormat> format;
  std::optional<char> delimiter;
  bool has_quotes = true;
  bool keeps_crlf = false;
  std::string encoding;  // Of files without a byte order mark. Empty for UTF-8.

  std::vector<std::string> columns = {"text"};  // All that are wanted, the main one first.
  std::vector<std::string> optional_columns;    // Those of them that a file or a record may lack.
  // These help with a file whose name tells no format, or only that it is text.
  bool expects_columns = false;  // Some are not those of plain text.
  bool names_field = false;      // So any header that has it counts as one.
  bool reads_documents = false;  // Plain text is one record, and not one for each line.

  // Somebody may wait for the answer to a pipe's first line before they send the next.
  bool is_interactive = false;

  std::size_t block_bytes = kMiB;
  std::size_t max_record_bytes = 64 * kMiB;

  ArrowLibrary* arrow = nullptr;  // Null in a program that has none.
  std::size_t unread_columns =
      0;  // So many of the last are kept by a writer that reads them itself.
};

// A file as it is being read.
struct RecordSource {
  const InputFile* file = nullptr;
  RecordSyntax syntax;
  std::string encoding;  // What the text was converted from. Empty if it is UTF-8 as stored.
  std::string note;      // A guess that the user should hear of, if one was made.

  bool reads_kept = true;

  // Of a table.
  std::vector<std::string> header;   // Without the unnamed columns at the end.
  std::size_t header_width = 0;      // With them.
  std::vector<std::size_t> columns;  // Where each of ReadOptions::columns is, or kNoColumn.

  // Before the first block come `unread_bytes`, whose lines only an error makes worth counting,
  // and then `lines_before` more.
  std::uint64_t unread_bytes = 0;
  std::uint64_t lines_before = 0;
  std::uint64_t records_before = 0;  // Counted only in an array or a binary file.
};

inline constexpr std::size_t kNoColumn = SIZE_MAX;
inline constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

// A file's first text, without a byte order mark.
struct FileHead {
  static constexpr std::size_t kBytes = 256 * kKiB;

  std::string_view text;  // kBytes, unless the file ends or a pipe stalls before.
  bool is_whole_file = false;

  // Whether no later text can turn out to be a header.
  [[nodiscard]] bool is_enough() const noexcept;
};

// For a source that has its file. It may leave a note there.
[[nodiscard]] InputFormat choose_format(const FileHead& head, const ReadOptions& options,
                                        RecordSource& source);

// Completes a source that has its file and format, and returns the size of what comes before its
// records: a title and a header, or an array's bracket. Throws InputError.
[[nodiscard]] std::size_t read_head(const FileHead& head, const ReadOptions& options,
                                    RecordSource& source);

// Where the column of that name is. Throws InputError unless there is just one.
[[nodiscard]] std::size_t column_index(const std::vector<std::string>& header,
                                       const std::string& name);
// Whether it is one of the optional columns, and the file lacks it.
[[nodiscard]] bool lacks_optional_column(const std::vector<std::string>& header,
                                         const std::string& name, const ReadOptions& options);

// "a", "b", "c", for a message.
[[nodiscard]] std::string list_names(const std::vector<std::string>& names);

}  // namespace tokserve::bulk
