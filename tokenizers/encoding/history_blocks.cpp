#include "tokenizers/encoding/history_blocks.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "tokenizers/encoding/history.hpp"

namespace tokserve::tokenizers {
namespace {

// A longer message is cut every so many times the least block.
constexpr std::size_t kLongestInBlocks = 4;
// No cut is safe beside a marker, so the search starts among a message's last words.
constexpr std::size_t kBytesBeforeMarker = 48;

}  // namespace

Cut history_block_end(const Pipeline& pipeline, const EncodeOptions& options, std::string_view text,
                      std::size_t begin) {
  const std::size_t least = options.history->block_bytes();
  if (text.size() - begin <= least) return {text.size()};
  const std::size_t from = begin + least;
  const std::size_t to = std::min(begin + kLongestInBlocks * least, text.size());
  const Author* const authors = options.authors_of(text);
  const auto* const marker = static_cast<const Author*>(
      std::memchr(authors + from, static_cast<int>(Author::kTemplate), to - from));
  if (marker == nullptr) return find_cut(pipeline, text, to);
  const auto message_end = static_cast<std::size_t>(marker - authors);
  return find_cut(pipeline, text, message_end - std::min(kBytesBeforeMarker, least / 2));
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
