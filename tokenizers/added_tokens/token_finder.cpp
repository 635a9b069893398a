#include "tokenizers/added_tokens/token_finder.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "tokenizers/unicode/properties.hpp"

namespace tokserve::tokenizers {
namespace {

// The sort is not stable, and neither is llama.cpp's. With the same standard library they agree.
std::vector<const AddedToken*> in_order_of(TokenSearch search,
                                           std::vector<const AddedToken*> tokens) {
  if (search == TokenSearch::kLongestFirst) {
    std::ranges::sort(tokens, std::greater(),
                      [](const AddedToken* token) { return token->spelling.size(); });
  }
  return tokens;
}

std::vector<Trie::Entry> trie_entries(const std::vector<const AddedToken*>& tokens) {
  std::vector<Trie::Entry> entries;
  entries.reserve(tokens.size());
  for (std::uint32_t i = 0; i < tokens.size(); ++i) entries.push_back({tokens[i]->spelling, i});
  return entries;
}

std::size_t pair_index(char first, char second) noexcept {
  return std::size_t{utf8::byte(first)} << 8U | utf8::byte(second);
}

bool stands_alone(std::string_view text, std::size_t begin, std::size_t end) {
  const CodePointSet& word = unicode::word_characters();
  return (begin == 0 || !word.contains(utf8::before(text, begin).code)) &&
         (end == text.size() || !word.contains(utf8::at(text, end).code));
}

}  // namespace

TokenFinder::TokenFinder(std::vector<const AddedToken*> tokens, TokenSearch search, Kernel kernel)
    : search_(search),
      tokens_(in_order_of(search, std::move(tokens))),
      trie_(trie_entries(tokens_)),
      starts_(kernel) {
  for (const AddedToken* token : tokens_) {
    const std::string& spelling = token->spelling;
    starts_.add(spelling);
    first_bytes_.set(utf8::byte(spelling.front()));
    last_bytes_.set(utf8::byte(spelling.back()));
    for (std::size_t i = 1; i < spelling.size(); ++i)
      byte_pairs_.set(pair_index(spelling[i - 1], spelling[i]));
    longest_ = std::max(longest_, spelling.size());
    strips_whitespace_ = strips_whitespace_ || token->lstrip || token->rstrip;
  }
}

// A forbidden token hides nothing, so that it cannot take the start of the template's next marker.
Trie::Match TokenFinder::longest_permitted(const TextView& view, std::size_t at,
                                           const ControlFilter* filter) const {
  Trie::Match match = trie_.longest_prefix(view.bytes.substr(at));
  while (filter != nullptr && match.size > 0 &&
         !filter->permits(tokens_[match.value]->id, view.slice(Span::of(at, at + match.size)))) {
    match = trie_.longest_prefix(view.bytes.substr(at, match.size - 1));
  }
  return match;
}

void TokenFinder::split(const TextView& view, Exceptions exceptions,
                        Buffer<Segment>& segments) const {
  if (search_ == TokenSearch::kLongestFirst && !empty())
    return split_longest_first(view, exceptions, segments);
  const std::string_view text = view.bytes;
  PrefixFilter::Search starts(starts_, view);
  segments.clear();
  std::size_t done = 0;
  std::size_t whitespace_end = 0;  // Kept so that blank tokens do not rescan one long run.
  for (std::size_t at = empty() ? text.size() : 0; (at = starts.next(at)) < text.size();) {
    const Trie::Match match = longest_permitted(view, at, exceptions.filter);
    if (match.size == 0) {
      ++at;
      continue;
    }
    // Even a match that is turned down hides those that overlap it.
    std::size_t begin = std::exchange(at, at + match.size);
    std::size_t end = at;
    const AddedToken& token = *tokens_[match.value];
    if ((exceptions.special && token.special) ||
        (token.single_word && !stands_alone(text, begin, end)))
      continue;
    if (token.lstrip) begin = std::max(unicode::skip_whitespace_back(text, begin, done), done);
    if (token.rstrip)
      end = whitespace_end = unicode::skip_whitespace(text, std::max(end, whitespace_end));
    if (done < begin) segments.push_back({Span::of(done, begin), nullptr});
    if (begin < end) segments.push_back({Span::of(begin, end), &token});
    done = end;
  }
  if (done < text.size()) segments.push_back({Span::of(done, text.size()), nullptr});
}

bool TokenFinder::occurs_near(std::string_view text, std::size_t begin,
                              std::size_t end) const noexcept {
  for (std::size_t at = begin - std::min(begin, longest_); at <= end && at < text.size(); ++at) {
    if (!first_bytes_[utf8::byte(text[at])]) continue;
    const std::size_t size = trie_.longest_prefix(text.substr(at)).size;
    if (size > 0 && at + size >= begin) return true;
  }
  return false;
}

bool TokenFinder::may_touch(char32_t before, char32_t after) const {
  const char last = utf8::encode(before).back();
  const char first = utf8::encode(after).front();
  return last_bytes_[utf8::byte(last)] || first_bytes_[utf8::byte(first)] ||
         byte_pairs_[pair_index(last, first)] ||
         (strips_whitespace_ && unicode::is_whitespace(before));
}

}  // namespace tokserve::tokenizers
