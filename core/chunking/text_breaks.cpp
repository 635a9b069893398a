#include "core/chunking/text_breaks.hpp"

#include <algorithm>

#include "core/chunking/code_outline.hpp"
#include "core/chunking/markdown_outline.hpp"

namespace tokserve::core {

void TextBreaks::start(std::string_view text, ChunkFormat format, TaskContext& context) {
  text_ = text;
  format_ = format;
  context_ = &context;
  for (BreakList& list : lists_) list.start(text);
  outline_.clear();
  if (format == ChunkFormat::kMarkdown) read_markdown_outline(text, context, outline_);
  if (format == ChunkFormat::kCode) read_code_outline(text, context, outline_);
}

void TextBreaks::forget_up_to(std::size_t position) noexcept {
  for (BreakList& list : lists_) list.forget_up_to(position);
}

std::optional<std::size_t> TextBreaks::nearest(BreakKind kind, std::size_t low, std::size_t target,
                                               std::size_t high) {
  return nearest_break(found(kind, target, high), low, target, high);
}

std::span<const std::uint32_t> TextBreaks::between(BreakKind kind, std::size_t low,
                                                   std::size_t high) {
  const std::span<const std::uint32_t> breaks = found(kind, high, high);
  const auto first = std::ranges::upper_bound(breaks, low);
  return {first, std::lower_bound(first, breaks.end(), high)};
}

std::size_t TextBreaks::allocated_bytes() const noexcept {
  std::size_t bytes = outline_.allocated_bytes();
  for (const BreakList& list : lists_) bytes += list.allocated_bytes();
  return bytes;
}

std::span<const std::uint32_t> TextBreaks::found(BreakKind kind, std::size_t target,
                                                 std::size_t high) {
  if (kind == BreakKind::kBlock) return outline_.breaks;
  const bool is_of_prose = kind == BreakKind::kSentence || kind == BreakKind::kFullStop;
  if (is_of_prose && format_ == ChunkFormat::kCode) return {};
  BreakList& list = lists_[static_cast<std::size_t>(kind) - 1];
  while (!list.prepare(target, high)) context_->checkpoint();
  return list.found();
}

}  // namespace tokserve::core
