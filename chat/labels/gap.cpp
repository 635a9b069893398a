#include "chat/labels/gap.hpp"

#include <algorithm>

#include "chat/labels/markers.hpp"
#include "chat/python/strings.hpp"

namespace tokserve::chat {

bool Gap::is_blank(std::size_t from, std::size_t to) const noexcept {
  return without_leading_space(text_.substr(from, to - from)).empty();
}

std::optional<Gap::Match> Gap::find(std::string_view part, std::size_t from, std::size_t to) const {
  const std::string_view text = text_.substr(0, to);
  for (std::size_t at = from; at + part.size() <= to; ++at) {
    const std::size_t found = text.find(part, at);
    runtime_.spend_on_copying(std::min(found, to) - at + part.size());
    if (found == kNowhere) break;
    at = found;
    const auto authors = authors_.subspan(at, part.size());
    if (std::ranges::find(authors, tokenizers::Author::kAssistant) == authors.end()) {
      return Match{at, at + part.size()};
    }
  }
  return std::nullopt;
}

// Each search stops at the best match so far, which keeps a gap of many empty turns linear.
std::optional<Gap::Match> Gap::find_first_of(std::span<const std::string> parts, std::size_t from,
                                             std::size_t to) const {
  std::optional<Match> first;
  for (const std::string& part : parts) {
    if (const auto match = find(part, from, first ? first->end - 1 : to)) first = match;
  }
  return first;
}

std::optional<Gap::Match> Gap::find_opening(std::size_t from, std::size_t to) const {
  std::optional<Match> first;
  for (const TurnForm::Opening& opening : form_.openings) {
    if (const auto match = find(opening.text, from, first ? first->end - 1 : to)) {
      first = {match->begin, match->end, &opening};
    }
  }
  const std::optional<Match> named = find_named_header(from, first ? first->begin : to);
  return named ? named : first;
}

std::optional<Gap::Match> Gap::find_named_header(std::size_t from, std::size_t to) const {
  if (form_.after_name.empty() || form_.openings.empty()) return std::nullopt;
  for (std::size_t at = from + 1; const auto match = find(form_.after_name, at, to);) {
    if (authors_[match->begin - 1] == tokenizers::Author::kAssistant) {
      return Match{match->begin, match->end, &form_.openings.front()};
    }
    at = match->begin + 1;
  }
  return std::nullopt;
}

// Empty messages leave several closers in a row, and the turn begins after the last.
Gap::Match Gap::last_of_closers(Match first) const {
  const std::optional<Match> end = form_.end.empty() || first.opening->is_header
                                       ? std::nullopt
                                       : find(form_.end, first.end, text_.size());
  while (!first.opening->is_header) {
    const std::optional<Match> later = find_opening(first.end, end ? end->begin : text_.size());
    if (!later) break;
    first = *later;
  }
  return first;
}

std::optional<Gap::Start> Gap::start_of_turn(std::size_t from, Preceding preceding,
                                             bool follows_turn) const {
  const bool runs_on = follows_turn && form_.bare_start(Preceding::kAssistant).has_value();
  if (const std::optional<Match> first = find_opening(from, text_.size())) {
    if (runs_on && preceding == Preceding::kAssistant && !is_blank(from, first->begin)) {
      return Start{from};
    }
    const Match last = last_of_closers(*first);
    return Start{last.end, last.opening};
  }
  if (runs_on) {
    const bool follows_result = preceding == Preceding::kTool && form_.after_result;
    return Start{from, follows_result ? &form_.openings[*form_.after_result] : nullptr};
  }
  const std::optional<std::string>& before = form_.bare_start(preceding);
  if (!before || preceding == Preceding::kAssistant) return std::nullopt;
  const std::string_view rest = text_.substr(from);
  runtime_.spend_on_scanning(rest.size());
  const std::size_t at = rest.starts_with(*before) && preceding != Preceding::kNothing
                             ? 0
                             : (before->empty() ? 0 : rest.rfind(*before));
  if (at == kNowhere) return std::nullopt;
  return Start{from + at + before->size()};
}

// For gpt-oss a turn is several messages, and the later ones may have no text.
std::size_t Gap::end_of_messages(std::size_t first_end) const {
  std::size_t end = first_end;
  while (const std::optional<Match> header = find_opening(end, text_.size())) {
    if (!header->opening->is_header || !is_blank(end, header->begin)) break;
    const std::optional<Match> later = find_first_of(form_.ends, header->end, text_.size());
    if (!later) break;
    end = later->end;
  }
  return end;
}

// The whitespace after the turn's last name or number is all that tells the model to stop.
std::size_t Gap::end_without_token(std::size_t from, std::size_t to) const {
  std::size_t end = to;
  while (end > from && authors_[end - 1] == tokenizers::Author::kTemplate) --end;
  runtime_.spend_on_scanning(to - end);
  return to - without_leading_space(text_.substr(end, to - end)).size();
}

std::optional<std::size_t> Gap::end_of_turn(std::size_t from, bool is_last) const {
  std::optional<Match> next;
  if (form_.is_open_ended) next = find_opening(from, text_.size());
  if (const auto end = find_first_of(form_.ends, from, next ? next->begin : text_.size())) {
    return is_last && !form_.is_open_ended ? end_of_messages(end->end) : end->end;
  }
  if (!form_.is_open_ended) next = find_opening(from, text_.size());
  const std::size_t limit = next ? next->begin : text_.size();
  if (const auto end = find_first_of(form_.last_ends, from, limit)) return end->end;
  if (form_.end.empty()) return end_without_token(from, limit);
  if (next ? form_.is_open_ended || is_blank(from, limit) : ends_prompt_) return limit;
  // The marker of a role that no probe had.
  const std::string_view marker = markers::leading_marker(text_.substr(from));
  if (!form_.is_open_ended || marker.empty()) return std::nullopt;
  return static_cast<std::size_t>(marker.data() - text_.data()) + marker.size();
}

std::optional<tokenizers::LabelledText::Range> Gap::end_after_result(std::size_t from) const {
  if (!form_.after_result || form_.end.empty() || form_.is_open_ended) return std::nullopt;
  const std::string& text = form_.openings[*form_.after_result].text;
  while (const std::optional<Match> closer = find(text, from, text_.size())) {
    from = closer->end;
    if (text_.substr(from).starts_with(form_.end)) return {{from, from + form_.end.size()}};
  }
  return std::nullopt;
}

}  // namespace tokserve::chat
