// TokenFinder's search in llama.cpp's order. That goes through the tokens from the longest down,
// and takes each wherever it is still plain text. Here the text is walked once instead, and only
// matches that may get in each other's way are put in that order.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <queue>
#include <string_view>
#include <vector>

#include "tokenizers/added_tokens/token_finder.hpp"

namespace tokserve::tokenizers {
namespace {

bool is_ascii_space(char c) noexcept { return c == ' ' || (c >= '\t' && c <= '\r'); }

}  // namespace

class TokenFinder::LongestFirstSearch {
 public:
  LongestFirstSearch(const TokenFinder& finder, const TextView& view, Exceptions exceptions,
                     Buffer<Segment>& segments)
      : finder_(finder),
        view_(view),
        text_(view.bytes),
        exceptions_(exceptions),
        segments_(segments) {}

  void run() {
    PrefixFilter::Search starts(finder_.starts_, view_);
    for (std::size_t at = 0; (at = starts.next(at)) < text_.size(); ++at) {
      const Trie::Match match = longest_at(at, text_.size());
      if (match.size == 0) continue;
      if (at >= reach_) settle_rivals();
      rivals_.push_back({match.value, static_cast<std::uint32_t>(at)});
      end_ = std::max(end_, at + match.size);
      reach_ = std::max(reach_, end_);
      if (finder_.strips_whitespace_) reach_ = past_spaces(std::max(end_, reach_ - 1)) + 1;
    }
    settle_rivals();
    add_text_up_to(text_.size());
  }

 private:
  // The least goes first.
  struct Rival {
    std::uint32_t token;  // In tokens_, which has the longest first.
    std::uint32_t begin;

    auto operator<=>(const Rival&) const = default;
  };

  // A token that is left as text hides no other.
  [[nodiscard]] Trie::Match longest_at(std::size_t at, std::size_t end) const {
    Trie::Match longest;
    finder_.trie_.for_each_prefix(text_.substr(at, end - at), [&](Trie::Match match) {
      const AddedToken& token = *finder_.tokens_[match.value];
      const ControlFilter* filter = exceptions_.filter;
      if (exceptions_.special && token.special) return;
      if (filter == nullptr ||
          filter->permits(token.id, view_.slice(Span::of(at, at + match.size))))
        longest = match;
    });
    return longest;
  }

  [[nodiscard]] std::size_t past_spaces(std::size_t at) const noexcept {
    while (at < text_.size() && is_ascii_space(text_[at])) ++at;
    return at;
  }

  [[nodiscard]] std::size_t end_of(Rival rival) const noexcept {
    return rival.begin + finder_.tokens_[rival.token]->spelling.size();
  }

  // The token, with the spaces that it strips as far as they are free.
  template <typename IsFree>
  [[nodiscard]] Segment segment_of(Rival rival, IsFree is_free) const {
    const AddedToken* token = finder_.tokens_[rival.token];
    const auto strips = [&](std::size_t at) { return is_ascii_space(text_[at]) && is_free(at); };
    std::size_t begin = rival.begin;
    std::size_t end = end_of(rival);
    while (token->lstrip && begin > done_ && strips(begin - 1)) --begin;
    while (token->rstrip && end < text_.size() && strips(end)) ++end;
    return {Span::of(begin, end), token};
  }

  void settle_rivals() {
    if (rivals_.empty()) return;
    const bool first_covers_all =
        rivals_.size() == 1 || (!finder_.strips_whitespace_ && end_of(rivals_.front()) == end_);
    if (first_covers_all) {
      add(segment_of(rivals_.front(), [](std::size_t) { return true; }));
    } else {
      for (const Segment& winner : winners()) add(winner);
    }
    rivals_.clear();
  }

  // In the order of the text.
  [[nodiscard]] std::vector<Segment> winners() const {
    std::vector<bool> is_taken(reach_ - done_);
    const auto is_free = [&](std::size_t at) { return !is_taken[at - done_]; };
    std::vector<Segment> found;
    std::priority_queue<Rival, std::vector<Rival>, std::greater<>> queue(rivals_.begin(),
                                                                         rivals_.end());
    while (!queue.empty()) {
      const Rival rival = queue.top();
      queue.pop();
      std::size_t free_end = rival.begin;
      while (free_end < end_of(rival) && is_free(free_end)) ++free_end;
      if (free_end == end_of(rival)) {
        const Span span = found.emplace_back(segment_of(rival, is_free)).span;
        for (std::size_t at = span.begin; at < span.end; ++at) is_taken[at - done_] = true;
      } else if (const Trie::Match shorter = longest_at(rival.begin, free_end); shorter.size > 0) {
        queue.push({shorter.value, rival.begin});
      }
    }
    std::ranges::sort(found, {}, [](const Segment& segment) { return segment.span.begin; });
    return found;
  }

  void add(const Segment& segment) {
    add_text_up_to(segment.span.begin);
    segments_.push_back(segment);
    done_ = segment.span.end;
  }

  void add_text_up_to(std::size_t end) {
    if (done_ < end) segments_.push_back({Span::of(done_, end), nullptr});
  }

  const TokenFinder& finder_;
  const TextView& view_;
  std::string_view text_;
  Exceptions exceptions_;
  Buffer<Segment>& segments_;
  std::size_t done_ = 0;       // Where the segments end.
  std::vector<Rival> rivals_;  // The longest match at each place, for those not yet settled.
  std::size_t end_ = 0;        // Of the one that ends last.
  std::size_t reach_ = 0;      // A match that starts before it is their rival too.
};

void TokenFinder::split_longest_first(const TextView& view, Exceptions exceptions,
                                      Buffer<Segment>& segments) const {
  segments.clear();
  LongestFirstSearch(*this, view, exceptions, segments).run();
}

}  // namespace tokserve::tokenizers
