#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/chunk_options.hpp"
#include "core/chunking/break_list.hpp"
#include "core/chunking/outline.hpp"
#include "core/task_context.hpp"

namespace tokserve::core {

// The breaks of every kind in one text. Whatever looks for some may pause.
class TextBreaks {
 public:
  // The text and the context must outlive the use.
  void start(std::string_view text, ChunkFormat format, TaskContext& context);
  // No break up to `position` will be asked for again.
  void forget_up_to(std::size_t position) noexcept;

  // As nearest_break().
  [[nodiscard]] std::optional<std::size_t> nearest(BreakKind kind, std::size_t low,
                                                   std::size_t target, std::size_t high);
  // Those above `low` and below `high`. They last until the next call.
  [[nodiscard]] std::span<const std::uint32_t> between(BreakKind kind, std::size_t low,
                                                       std::size_t high);

  [[nodiscard]] std::string_view text() const noexcept { return text_; }
  [[nodiscard]] std::string_view slice(std::size_t begin, std::size_t end) const noexcept {
    return text_.substr(begin, end - begin);
  }
  // Empty for plain text.
  [[nodiscard]] const Outline& outline() const noexcept { return outline_; }
  [[nodiscard]] std::size_t allocated_bytes() const noexcept;

 private:
  [[nodiscard]] std::span<const std::uint32_t> found(BreakKind kind, std::size_t target,
                                                     std::size_t high);

  std::string_view text_;
  ChunkFormat format_ = ChunkFormat::kText;
  TaskContext* context_ = nullptr;
  Outline outline_;
  std::array<BreakList, kBreakKinds - 1> lists_{
      BreakList(BreakKind::kSentence), BreakList(BreakKind::kLine), BreakList(BreakKind::kFullStop),
      BreakList(BreakKind::kSpace),    BreakList(BreakKind::kWord), BreakList(BreakKind::kGrapheme),
      BreakList(BreakKind::kCodePoint)};
};

}  // namespace tokserve::core
