#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/chunking/icu_breaks.hpp"
#include "core/chunking/sentence_breaks.hpp"

namespace tokserve::core {

// Where a chunk may end, from the best kind of place to the worst.
enum class BreakKind : std::uint8_t {
  kBlock,  // Of Markdown or code. They are in an Outline, and not in a BreakList.
  kSentence,
  kLine,
  kFullStop,  // One that a lower-case word follows.
  kSpace,     // Either side of whitespace.
  kWord,      // As ICU finds them in a script without spaces, or in an address.
  kGrapheme,  // It keeps a letter with its accents, and an emoji whole.
  kCodePoint,
};
inline constexpr std::size_t kBreakKinds = static_cast<std::size_t>(BreakKind::kCodePoint) + 1;

// Among the breaks above `low` and below `high`, the last up to `target`, else the first.
// `target` is at least `low`.
[[nodiscard]] std::optional<std::size_t> nearest_break(std::span<const std::uint32_t> breaks,
                                                       std::size_t low, std::size_t target,
                                                       std::size_t high) noexcept;

// The breaks of one kind in a text, whose end is always one. They are found on demand, a few
// kilobytes at a time, and no part of the text is searched twice.
class BreakList {
 public:
  explicit BreakList(BreakKind kind) noexcept;

  // The text is valid UTF-8 of less than 1 GiB, and must outlive the use.
  void start(std::string_view text) noexcept;
  // No break up to `position` will be asked for again.
  void forget_up_to(std::size_t position) noexcept;

  // Whether it has searched as far as nearest_break() needs. If not, it searches a little further.
  [[nodiscard]] bool prepare(std::size_t target, std::size_t high);
  [[nodiscard]] std::span<const std::uint32_t> found() const noexcept { return breaks_; }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept;

 private:
  void search_to(std::size_t end);
  [[nodiscard]] bool is_plain_break(std::size_t position) const;
  [[nodiscard]] std::size_t character_from(std::size_t position) const noexcept;

  BreakKind kind_;
  SentenceBreaks sentences_;
  IcuBreaks words_or_graphemes_;

  std::string_view text_;
  std::vector<std::uint32_t> breaks_;
  std::size_t forgotten_ = 0;
  std::size_t searched_ = 0;
};

}  // namespace tokserve::core
