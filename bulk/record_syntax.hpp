#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tokserve::bulk {

// kLines and kFiles are plain text, of which each line or each file is a record. Those after
// them are binary.
enum class InputFormat : std::uint8_t {
  kJsonLines,
  kCsv,
  kTsv,
  kLines,
  kFiles,
  kParquet,
  kArrow,
  kNpy,
  kMegatron,
  kDatatrove
};

// How one file's text divides into records, and a table's records into cells.
struct RecordSyntax {
  InputFormat format = InputFormat::kLines;
  bool is_array = false;  // The JSON objects are not lines, but the elements of one array.
  char newline = '\n';
  bool folds_crlf = false;  // A CRLF within a record reads as LF.

  char delimiter = ',';
  bool has_quotes = true;     // As in RFC 4180, but a quote within a bare cell is only text.
  bool skips_spaces = false;  // Those that follow a delimiter.

  [[nodiscard]] bool is_table() const noexcept {
    return format == InputFormat::kCsv || format == InputFormat::kTsv;
  }
  [[nodiscard]] bool is_binary() const noexcept { return format > InputFormat::kFiles; }
  // Whether each line is a record, so that reading can start anywhere.
  [[nodiscard]] bool is_by_line() const noexcept {
    return is_table() ? !has_quotes : format != InputFormat::kFiles && !is_array;
  }

  // These take a text that starts with a record, and count in what ends it: a line break, or in an
  // array a comma or the closing bracket.

  // The size of the first record, or npos if nothing in the text ends it.
  [[nodiscard]] std::size_t record_size(std::string_view text) const noexcept;
  // The size of the whole records that start before `limit`, which is at least 1. If the text is
  // the file's last, its end ends a record too, but not in an array.
  [[nodiscard]] std::size_t whole_records(std::string_view text, std::size_t limit,
                                          bool is_last) const noexcept;

  [[nodiscard]] std::string_view without_ending(std::string_view record) const noexcept;
  [[nodiscard]] std::size_t count_records(std::string_view text) const noexcept;
  [[nodiscard]] std::size_t count_lines(std::string_view text) const noexcept;  // Its line breaks.
};

// The quote that closes a cell whose text starts at `begin`, or npos.
[[nodiscard]] std::size_t closing_quote(std::string_view text, std::size_t begin) noexcept;

}  // namespace tokserve::bulk
