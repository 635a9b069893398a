#include "bulk/record_syntax.hpp"

#include <algorithm>

#include "bulk/json_scanner.hpp"

namespace tokserve::bulk {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

bool starts_cell(std::string_view record, std::size_t at, const RecordSyntax& syntax) noexcept {
  while (syntax.skips_spaces && at > 0 && record[at - 1] == ' ') --at;
  return at == 0 || record[at - 1] == syntax.delimiter;
}

}  // namespace

std::size_t closing_quote(std::string_view text, std::size_t begin) noexcept {
  std::size_t quote = text.find('"', begin);
  while (quote != kNowhere && text.substr(quote + 1).starts_with('"')) {
    quote = text.find('"', quote + 2);
  }
  return quote;
}

std::size_t RecordSyntax::record_size(std::string_view text) const noexcept {
  if (format == InputFormat::kFiles) return kNowhere;
  if (is_array) {
    const std::size_t end = ElementScanner().find_end(text);
    return end == kNowhere ? kNowhere : end + 1;
  }
  std::size_t line_end = text.find(newline);
  for (std::size_t at = 0; line_end != kNowhere; ++at) {
    at = is_by_line() ? kNowhere : text.substr(0, line_end).find('"', at);
    if (at == kNowhere) return line_end + 1;
    if (!starts_cell(text, at, *this)) continue;
    at = closing_quote(text, at + 1);
    if (at > line_end) line_end = text.find(newline, at);
  }
  return kNowhere;
}

std::size_t RecordSyntax::whole_records(std::string_view text, std::size_t limit,
                                        bool is_last) const noexcept {
  if (is_by_line()) {
    if (const std::size_t end = text.find(newline, limit - 1); end != kNowhere) return end + 1;
    return is_last ? text.size() : text.rfind(newline) + 1;
  }
  std::size_t size = 0;
  while (size < limit) {
    const std::size_t next = record_size(text.substr(size));
    if (next == kNowhere) return is_last && !is_array ? text.size() : size;
    size += next;
    if (is_array && text[size - 1] == ']') break;
  }
  return size;
}

std::string_view RecordSyntax::without_ending(std::string_view record) const noexcept {
  if (format == InputFormat::kFiles) return record;
  if (is_array) return record.substr(0, record.size() - 1);
  if (record.ends_with(newline)) record.remove_suffix(1);
  // Python's csv module writes two where a file is opened as text on Windows.
  while (record.ends_with('\r')) record.remove_suffix(1);
  return record;
}

std::size_t RecordSyntax::count_records(std::string_view text) const noexcept {
  std::size_t count = 0;
  for (; !text.empty(); ++count) text.remove_prefix(std::min(record_size(text), text.size()));
  return count;
}

std::size_t RecordSyntax::count_lines(std::string_view text) const noexcept {
  std::size_t count = 0;
  for (std::size_t at = text.find(newline); at != kNowhere; at = text.find(newline, at + 1))
    ++count;
  return count;
}

}  // namespace tokserve::bulk
