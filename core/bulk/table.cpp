#include "core/bulk/table.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>

#include "config/values.hpp"
#include "tokenizers/errors.hpp"

namespace tokserve {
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
    return trimmed(cell).find_first_of("0123456789") == 0;
  });
}

// As in "Author:,Jane" and "Reviews, as they were exported".
bool is_label_or_sentence(std::string_view cell) {
  return cell.ends_with(':') || std::ranges::count(trimmed(cell), ' ') > 2;
}

std::optional<TableHeader> find_header_with(std::string_view head, std::string_view column,
                                            RecordSyntax syntax) {
  std::size_t width_above = 0;
  bool is_below_header = false;  // One of the rows just above, all of that width, could be one.
  for (std::size_t row = 0, begin = 0; row <= kMostTitleRows && begin < head.size(); ++row) {
    const std::string_view record = head.substr(begin, syntax.record_size(head.substr(begin)));
    syntax.skips_spaces = has_spaced_delimiters(record, syntax.delimiter);
    std::vector<std::string> names = cells_of(record, syntax);
    const bool is_like_above = names.size() == width_above;
    if (std::ranges::any_of(names, [&](auto& name) { return is_same_name(name, column); })) {
      // Then this is data that happens to hold the word.
      if (names.size() > 1 && is_like_above && (is_below_header || has_number(names))) {
        return std::nullopt;
      }
      return TableHeader{syntax, std::move(names), begin, begin + record.size()};
    }
    const bool is_title = has_number(names) || std::ranges::any_of(names, is_label_or_sentence);
    is_below_header = !is_title || (is_like_above && is_below_header);
    width_above = names.size();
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
  std::string copy(syntax.without_line_break(record));
  std::vector<std::string_view> cells;
  try {
    split_cells(copy, syntax, cells);
  } catch (const InputError&) {
    return {};
  }
  while (!cells.empty() && trimmed(cells.back()).empty()) cells.pop_back();
  return {cells.begin(), cells.end()};
}

bool is_same_name(std::string_view one, std::string_view other) noexcept {
  return std::ranges::equal(trimmed(one), trimmed(other), [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  });
}

std::optional<TableHeader> find_header(std::string_view head, bool is_whole_file,
                                       std::string_view column, RecordSyntax syntax,
                                       std::string_view delimiters) {
  std::optional<TableHeader> best;
  for (const char delimiter : delimiters) {
    syntax.delimiter = delimiter;
    const std::size_t size = syntax.whole_records(head, head.size() + 1, is_whole_file);
    std::optional<TableHeader> found = find_header_with(head.substr(0, size), column, syntax);
    if (!found || (best && found->begin > best->begin)) continue;
    if (!best || found->begin < best->begin || found->names.size() > best->names.size()) {
      best = std::move(found);
    }
  }
  return best;
}

}  // namespace tokserve
