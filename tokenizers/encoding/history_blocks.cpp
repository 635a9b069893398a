#include "tokenizers/encoding/history_blocks.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <span>

#include "tokenizers/encoding/history.hpp"

namespace tokserve::tokenizers {
namespace {

// A longer message is cut every so many times the usual block.
constexpr std::size_t kLongestInBlocks = 4;
// No cut is safe beside a marker, so the search starts among a message's last words.
constexpr std::size_t kBytesBeforeMarker = 48;

// Whether a block ends with the message that ends at `end`, which one does about every `spacing`
// bytes. The message alone decides, so a history whose start is dropped comes to the same cuts.
bool ends_block(std::string_view text, const Author* authors, std::size_t end,
                std::size_t spacing) noexcept {
  const auto* const marker = static_cast<const Author*>(
      memrchr(authors + end - spacing, static_cast<int>(Author::kTemplate), spacing));
  if (marker == nullptr) return true;
  const auto size = static_cast<std::size_t>(authors + end - marker - 1);
  const std::size_t hashed = std::min(size, kBytesBeforeMarker);
  return std::hash<std::string_view>()(text.substr(end - hashed, hashed)) % spacing < size;
}

}  // namespace

Cut history_block_end(const Pipeline& pipeline, const EncodeOptions& options, std::string_view text,
                      std::size_t begin) {
  const std::size_t usual = options.history->block_bytes();
  const std::size_t least = (usual + 1) / 2;
  const std::size_t to = std::min(begin + kLongestInBlocks * usual, text.size());
  const Author* const authors = options.authors_of(text);
  for (std::size_t at = begin + least; at < to;) {
    const auto* const marker = static_cast<const Author*>(
        std::memchr(authors + at, static_cast<int>(Author::kTemplate), to - at));
    if (marker == nullptr) break;
    at = static_cast<std::size_t>(marker - authors);
    if (ends_block(text, authors, at, least)) {
      return find_cut(pipeline, text, at - std::min(kBytesBeforeMarker, least / 2));
    }
    while (at < to && authors[at] == Author::kTemplate) ++at;
  }
  return to == text.size() ? Cut{to} : find_cut(pipeline, text, to);
}

void recall_or_encode_block(const EncodeContext& context, std::string_view text, Cut end,
                            TextCursor& cursor) {
  // The prompt's end is where the next turn goes, so no later prompt would have this block.
  if (end.position == text.size()) return encode_block(context, text, end, cursor);

  const std::size_t begin = cursor.cut.position;
  const std::size_t size = end.position - begin;
  const float score = context.pipeline.running_score != nullptr ? cursor.running_score : 0;
  const PromptBlock block{{begin == 0, cursor.cut.continued_stages, score},
                          text.substr(begin, size),
                          {context.options.authors_of(text) + begin, size}};
  History& history = *context.options.history;
  Buffer<TokenId>& ids = context.tokens.ids;
  const std::size_t first = ids.size();
  const History::Lookup lookup = history.recall(block, ids);
  if (lookup.running_score) {
    cursor.cut = end;
    cursor.running_score = *lookup.running_score;
    return;
  }
  encode_block(context, text, end, cursor);
  history.keep(lookup.key, block, std::span(ids).subspan(first), cursor.running_score);
}

}  // namespace tokserve::tokenizers
