#include "bulk/table.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>

#include "base/errors.hpp"
#include "config/values.hpp"

namespace tokserve::bulk {
namespace {

constexpr std::size_t kMostTitleRows = 30;
constexpr std::string_view kQuotingHint =
    "; if quotes are only text in this file, give --no-quoting";

// Drops the first byte of each `pair`.
std::string_view halve_pairs(std::span<char> bytes, std::string_view pair) noexcept {
  const std::string_view text(bytes.data(), bytes.size());
  std::size_t at = text.find(pair);
  if (at == std::string_view::npos) return text;
  std::size_t size = at;
  while (at < text.size()) {
    const std::size_t next = std::min(text.find(pair, at + 2), text.size());
    std::memmove(&bytes[size], &bytes[at + 1], next - at - 1);
    size += next - at - 1;
    at = next;
  }
  return text.substr(0, size);
}

std::vector<std::string> every_cell_of(std::string_view record, const RecordSyntax& syntax) {
  std::string copy(syntax.without_ending(record));
  std::vector<std::string_view> cells;
  try {
    split_cells(copy, syntax, cells);
  } catch (const InputError&) {
    return {};
  }
  return {cells.begin(), cells.end()};
}

// As in "id, text, label", typed by hand.
bool has_spaced_delimiters(std::string_view record, char delimiter) {
  std::size_t at = record.find(delimiter);
  if (at == std::string_view::npos) return false;
  for (; at != std::string_view::npos; at = record.find(delimiter, at + 1)) {
    if (!record.substr(at + 1).starts_with(' ')) return false;
  }
  return true;
}

// Numbers and dates belong to data and to titles, and seldom name a column.
bool has_number(const std::vector<std::string>& cells) {
  return std::ranges::any_of(cells, [](const std::string& cell) {
    return config::trimmed(cell).find_first_of("0123456789") == 0;
  });
}

// As in "Author:,Jane".
bool is_label(std::string_view cell) { return cell.ends_with(':'); }

// As in "Reviews, as they were exported".
bool is_sentence(std::string_view cell) {
  return std::ranges::count(config::trimmed(cell), ' ') > 2;
}

bool could_be_header(const std::vector<std::string>& cells) {
  return !has_number(cells) && std::ranges::none_of(cells, is_label) &&
         std::ranges::none_of(cells, is_sentence);
}

// The latest rows that are all of one width, blank ones aside.
struct RowsAbove {
  std::size_t width = 0;
  std::size_t count = 0;
  bool may_hold_header = false;

  void add(const std::vector<std::string>& cells) {
    if (cells.empty()) return;
    if (cells.size() != width) *this = {.width = cells.size()};
    ++count;
    may_hold_header = may_hold_header || could_be_header(cells);
  }

  // Whether `cells` are more of their data, which only happens to hold the column's name.
  [[nodiscard]] bool go_on_with(const std::vector<std::string>& cells) const {
    if (cells.size() != width) return false;
    // One lone cell is the usual title, whatever it says.
    return width == 1 ? may_hold_header && count > 1 : may_hold_header || has_number(cells);
  }
};

std::optional<TableHeader> find_header_with(std::string_view head, std::size_t begin,
                                            std::string_view column, RecordSyntax syntax) {
  RowsAbove above;
  for (std::size_t row = 0; row <= kMostTitleRows && begin < head.size(); ++row) {
    const std::string_view record = head.substr(begin, syntax.record_size(head.substr(begin)));
    syntax.skips_spaces = has_spaced_delimiters(record, syntax.delimiter);
    std::vector<std::string> names = cells_of(record, syntax);
    if (std::ranges::any_of(names, [&](auto& name) { return is_same_name(name, column); })) {
      if (above.go_on_with(names)) return std::nullopt;
      const std::size_t width = every_cell_of(record, syntax).size();
      return TableHeader{syntax, std::move(names), width, begin, begin + record.size()};
    }
    above.add(names);
    begin += record.size();
  }
  return std::nullopt;
}

}  // namespace

void split_cells(std::span<char> record, const RecordSyntax& syntax,
                 std::vector<std::string_view>& cells) {
  const std::string_view text(record.data(), record.size());
  const auto past_spaces = [&](std::size_t at) {
    return std::min(text.find_first_not_of(' ', at), text.size());
  };
  cells.clear();
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (syntax.skips_spaces) at = past_spaces(at);
    if (!syntax.has_quotes || !text.substr(at).starts_with('"')) {
      cells.push_back(text.substr(at, text.find(syntax.delimiter, at) - at));
      at += cells.back().size();
      continue;
    }
    const std::size_t close = closing_quote(text, ++at);
    if (close == std::string_view::npos) {
      throw InputError("a quoted cell is never closed" + std::string(kQuotingHint));
    }
    const std::string_view cell = halve_pairs(record.subspan(at, close - at), "\"\"");
    cells.push_back(syntax.folds_crlf ? fold_crlf(record.subspan(at, cell.size())) : cell);
    at = past_spaces(close + 1);
    if (at < text.size() && text[at] != syntax.delimiter) {
      throw InputError("a cell goes on after its closing quote" + std::string(kQuotingHint));
    }
  }
}

std::string_view fold_crlf(std::span<char> text) noexcept { return halve_pairs(text, "\r\n"); }

std::vector<std::string> cells_of(std::string_view record, const RecordSyntax& syntax) {
  std::vector<std::string> cells = every_cell_of(record, syntax);
  while (!cells.empty() && config::trimmed(cells.back()).empty()) cells.pop_back();
  return cells;
}

bool is_same_name(std::string_view one, std::string_view other) noexcept {
  return std::ranges::equal(
      config::trimmed(one), config::trimmed(other),
      [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); });
}

bool next_row_matches(const TableHeader& header, std::string_view head) {
  const std::string_view rest =
      head.substr(std::min(head.find_first_not_of("\r\n", header.end), head.size()));
  const std::string_view row = rest.substr(0, header.syntax.record_size(rest));
  const std::size_t width = every_cell_of(row, header.syntax).size();
  return width == header.width || cells_of(row, header.syntax).size() == header.names.size();
}

std::optional<TableHeader> find_header(std::string_view head, bool is_whole_file,
                                       std::string_view column, RecordSyntax syntax,
                                       std::string_view delimiters) {
  const auto first_from = [&](std::size_t begin) {
    std::optional<TableHeader> best;
    for (const char delimiter : delimiters) {
      syntax.delimiter = delimiter;
      const std::size_t size = syntax.whole_records(head, head.size() + 1, is_whole_file);
      auto found = find_header_with(head.substr(0, size), begin, column, syntax);
      if (!found || (best && found->begin > best->begin)) continue;
      if (!best || found->begin < best->begin || found->names.size() > best->names.size()) {
        best = std::move(found);
      }
    }
    return best;
  };
  std::optional<TableHeader> first = first_from(0);
  if (!first || (first->names.size() > 1 && std::ranges::none_of(first->names, is_label))) {
    return first;
  }
  // A title may name the column too, as "Comments" does above "id;comments".
  const std::optional<TableHeader> next = first_from(first->end);
  const bool is_plainer = next && next->names.size() > 1 && could_be_header(next->names) &&
                          next_row_matches(*next, head);
  return is_plainer ? next : first;
}

}  // namespace tokserve::bulk
