#include "core/chunking/break_list.hpp"

#include <algorithm>

#include "core/chunking/joining_stops.hpp"
#include "core/chunking/line_ends.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::core {
namespace {

constexpr std::size_t kSearchBytes = 4096;
// What ICU is shown on each side. Only a longer run without a letter can make its rules look past.
constexpr std::size_t kContextBytes = 256;

bool is_breaking_space(char32_t code) {
  return tokenizers::unicode::is_whitespace(code) && code != 0xA0 && code != 0x2007 &&
         code != 0x202F;
}

}  // namespace

std::optional<std::size_t> nearest_break(std::span<const std::uint32_t> breaks, std::size_t low,
                                         std::size_t target, std::size_t high) noexcept {
  const auto first = std::ranges::upper_bound(breaks, low);
  if (first == breaks.end() || *first >= high) return std::nullopt;
  return *(std::upper_bound(first + 1, breaks.end(), std::min(target, high - 1)) - 1);
}

BreakList::BreakList(BreakKind kind) noexcept
    : kind_(kind),
      words_or_graphemes_(kind == BreakKind::kWord ? IcuBreaks::Unit::kWord
                                                   : IcuBreaks::Unit::kGrapheme) {}

void BreakList::start(std::string_view text) noexcept {
  text_ = text;
  breaks_.clear();
  forgotten_ = searched_ = 0;
}

void BreakList::forget_up_to(std::size_t position) noexcept {
  forgotten_ = position;
  searched_ = std::max(searched_, position);
}

bool BreakList::prepare(std::size_t target, std::size_t high) {
  if (searched_ >= std::min(high, text_.size())) return true;
  if (!breaks_.empty() && breaks_.back() > target) return true;

  breaks_.erase(breaks_.begin(), std::ranges::upper_bound(breaks_, forgotten_));
  std::size_t end = character_from(searched_ + kSearchBytes);
  if (kind_ == BreakKind::kSentence) end = tokenizers::unicode::skip_whitespace(text_, end);
  search_to(end);
  searched_ = end;
  if (end == text_.size() && (breaks_.empty() || breaks_.back() != end)) {
    breaks_.push_back(static_cast<std::uint32_t>(end));
  }
  return false;
}

std::size_t BreakList::allocated_bytes() const noexcept {
  return breaks_.capacity() * sizeof(std::uint32_t) + sentences_.allocated_bytes();
}

void BreakList::search_to(std::size_t end) {
  std::size_t origin = character_from(searched_ - std::min(searched_, kContextBytes));
  // Starting at a known break keeps ICU in step where it counts, as in a row of flags. The rules
  // for sentences look further back than that.
  if (kind_ != BreakKind::kSentence) {
    origin = std::max<std::size_t>(origin, breaks_.empty() ? forgotten_ : breaks_.back());
  }
  const std::string_view window =
      text_.substr(origin, character_from(end + kContextBytes) - origin);

  switch (kind_) {
    case BreakKind::kSentence: return sentences_.find(window, origin, searched_, end, breaks_);
    case BreakKind::kWord:
    case BreakKind::kGrapheme:
      return words_or_graphemes_.find(window, origin, searched_, end, breaks_);
    default: break;
  }
  for (std::size_t at = searched_; at < end;) {
    at += utf8::size_from_lead(text_[at]);
    if (at == text_.size() || !is_plain_break(at)) continue;
    if (kind_ == BreakKind::kCodePoint || !follows_joining_stop(text_, at)) {
      breaks_.push_back(static_cast<std::uint32_t>(at));
    }
  }
}

bool BreakList::is_plain_break(std::size_t position) const {
  if (kind_ == BreakKind::kLine) return line_ends_at(text_, position);
  if (kind_ == BreakKind::kFullStop) return starts_lower_case_sentence(text_, position);
  return kind_ == BreakKind::kCodePoint || is_breaking_space(utf8::before(text_, position).code) !=
                                               is_breaking_space(utf8::at(text_, position).code);
}

// The first place from `position` on that is not inside a character, or the end of the text.
std::size_t BreakList::character_from(std::size_t position) const noexcept {
  while (position < text_.size() && utf8::is_continuation(text_[position])) ++position;
  return std::min(position, text_.size());
}

}  // namespace tokserve::core
