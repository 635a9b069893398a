#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/offset.hpp"
#include "core/task_context.hpp"

// Lines as Markdown and code have them: they end in LF, CRLF or CR.
namespace tokserve::core {

inline constexpr std::string_view kBlanks = " \t";

struct SourceLine {
  std::size_t begin;
  std::string_view text;  // Without the line's end, or a byte order mark.
  std::size_t next;
};

[[nodiscard]] inline SourceLine source_line_at(std::string_view text, std::size_t begin) noexcept {
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  std::string_view rest = text.substr(begin);
  if (begin == 0 && rest.starts_with(kByteOrderMark)) rest.remove_prefix(kByteOrderMark.size());
  const std::string_view line(
      rest.begin(), std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; }));
  rest.remove_prefix(line.size());
  const std::size_t ending = rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest.size(), 1);
  return {begin, line, text.size() - rest.size() + ending};
}

// Calls visit(const SourceLine&) for each line from `begin` on, while that returns true. It may
// pause between lines.
void visit_source_lines(std::string_view text, std::size_t begin, TaskContext& context,
                        const auto& visit) {
  constexpr std::size_t kStepBytes = 4096;
  for (std::size_t checked = begin; begin < text.size();) {
    const SourceLine line = source_line_at(text, begin);
    if (!visit(line)) return;
    begin = line.next;
    if (begin - checked < kStepBytes) continue;
    context.checkpoint();
    checked = begin;
  }
}

[[nodiscard]] inline std::string_view without_leading(std::string_view text,
                                                      std::string_view bytes) noexcept {
  return text.substr(std::min(text.find_first_not_of(bytes), text.size()));
}

[[nodiscard]] inline std::string_view without_trailing(std::string_view text,
                                                       std::string_view bytes) noexcept {
  return text.substr(0, text.find_last_not_of(bytes) + 1);
}

[[nodiscard]] inline std::string_view without_blanks(std::string_view text) noexcept {
  return without_trailing(without_leading(text, kBlanks), kBlanks);
}

// Where a part of the text lies in it.
[[nodiscard]] inline Offset place_of(std::string_view part, std::string_view text) noexcept {
  const auto start = static_cast<std::uint32_t>(part.data() - text.data());
  return {start, start + static_cast<std::uint32_t>(part.size())};
}

}  // namespace tokserve::core
