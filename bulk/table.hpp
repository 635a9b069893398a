#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bulk/record_syntax.hpp"

// The cells and the header of CSV and TSV.
namespace tokserve::bulk {

// Unquotes the cells of a record, without its line break, where they stand. Throws InputError.
void split_cells(std::span<char> record, const RecordSyntax& syntax,
                 std::vector<std::string_view>& cells);

// A copy of a record's cells, without the empty ones at the end. Empty if it is malformed.
[[nodiscard]] std::vector<std::string> cells_of(std::string_view record,
                                                const RecordSyntax& syntax);

// Turns each CRLF into LF where it stands, and returns what is left.
[[nodiscard]] std::string_view fold_crlf(std::span<char> text) noexcept;

// Whether the two differ at most in the case of ASCII letters and in the spaces around them.
[[nodiscard]] bool is_same_name(std::string_view one, std::string_view other) noexcept;

struct TableHeader {
  RecordSyntax syntax;
  std::vector<std::string> names;  // Without the empty ones at the end.
  std::size_t width = 0;           // With them.
  std::size_t begin = 0;           // In the file's text.
  std::size_t end = 0;
};

// Whether the row below the header has as many cells.
[[nodiscard]] bool next_row_matches(const TableHeader& header, std::string_view head);

// Finds the row that names `column` among the first whole records of a file, which may start with
// a title. Of `delimiters`, it takes the one that makes the most cells, or else the first.
[[nodiscard]] std::optional<TableHeader> find_header(std::string_view head, bool is_whole_file,
                                                     std::string_view column, RecordSyntax syntax,
                                                     std::string_view delimiters);

}  // namespace tokserve::bulk
