#include "tokenizers/encoding/word_encoder.hpp"

#include <algorithm>

#include "tokenizers/encoding/close_calls.hpp"
#include "tokenizers/encoding/word_lookup.hpp"
#include "tokenizers/encoding/word_placement.hpp"
#include "tokenizers/kernels/placed_output.hpp"
#include "tokenizers/kernels/table.hpp"
#include "tokenizers/models/running_score.hpp"

namespace tokserve::tokenizers {
namespace {

std::string_view bytes_of(const TextView& text, Span word) noexcept {
  return {text.bytes.data() + word.begin, word.size()};
}

void append_ids(const EncodeContext& context, const TextView& text, const Span* words,
                std::span<const WordEntry> entries) {
  Buffer<TokenId>& ids = context.tokens.ids;
  for (std::size_t done = 0;; ++done) {
    TokenId* end = ids.room((entries.size() - done) * WordEntry::kFewValues);
    done += context.pipeline.kernel->write_ids(entries.subspan(done), end);
    ids.set_end(end);
    if (done == entries.size()) return;
    if (entries[done].is_spilled()) {
      ids.append(entries[done].spilled_values());
    } else {
      append_word_ids(context, bytes_of(text, words[done]), ids);
    }
  }
}

std::uint32_t append_tracked(const EncodeContext& context, const TextView& text, const Span* words,
                             std::span<const WordEntry> entries, std::uint32_t word_id,
                             bool are_parts) {
  Tokens& tokens = context.tokens;
  const std::size_t first_token = tokens.size();
  PlacedOutput output{tokens.ids,      tokens.offsets,
                      tokens.word_ids, text.origins != nullptr ? 0 : text.base,
                      word_id,         are_parts ? 0U : 1U};
  for (std::size_t done = 0;; ++done) {
    done += context.pipeline.kernel->write_placed(entries.subspan(done), words + done, output);
    if (done == entries.size()) break;
    const std::uint32_t pieces = place_word(context, bytes_of(text, words[done]));
    PlacedWriter out(output);
    out.make_room(context.workspace.placed_tokens.size());
    for (const PlacedToken& token : context.workspace.placed_tokens) out.add(words[done], token);
    out.end_word(pieces);
  }

  if (const Origin* const origins = text.origins) {
    for (Offset& offset : std::span(tokens.offsets).subspan(first_token)) {
      offset = {origins[offset.start], origins[offset.end]};
    }
  }
  return output.word_id;
}

// How many of the words have tokens that hold for any running score, within so many characters.
std::size_t count_settled(const Span* words, std::span<const WordEntry> entries,
                          std::size_t characters) noexcept {
  std::size_t count = 0;
  for (std::size_t used = 0; count < entries.size() && !entries[count].is_unknown(); ++count) {
    used += words[count].size() + 1;  // The model may add a marker.
    if (used > characters) break;
  }
  return count;
}

}  // namespace

std::uint32_t WordEncoder::append_tokens(std::size_t count, std::uint32_t word_id, bool are_parts) {
  const RunningScore* const running = context_.pipeline.running_score;
  float& score = context_.workspace.model.running_score;
  while (count > 0) {
    if (entries_.empty()) look_ahead();
    std::span entries = entries_.first(std::min(count, entries_.size()));
    std::size_t settled = 0;
    WordEntry close_call;
    if (running != nullptr) {
      settled = count_settled(words_.data(), entries, running->characters_in_reach(score));
      if (settled == 0) close_call = settle_close_call(context_, bytes_of(text_, words_[0]));
      entries = settled > 0 ? entries.first(settled) : std::span(&close_call, 1);
    }
    const std::size_t first_token = context_.tokens.size();
    if (context_.tracks) {
      word_id = append_tracked(context_, text_, words_.data(), entries, word_id, are_parts);
    } else {
      append_ids(context_, text_, words_.data(), entries);
    }
    if (settled > 0)
      score = running->add(score, std::span(context_.tokens.ids).subspan(first_token));
    words_ = words_.subspan(entries.size());
    entries_ = entries_.subspan(entries.size());
    count -= entries.size();
  }
  return word_id + (are_parts ? 1 : 0);
}

// Nearly all words lie on one side of a label's edge, so their tokens need no places.
void WordEncoder::append_labelled(const BlockLabels& labels, std::size_t count) {
  while (count > 0) {
    const BlockLabels::Stretch stretch = labels.stretch_at(text_.origin(words_[0].begin));
    const auto is_within = [&](Span word) { return stretch.reaches(text_.origin(word.end - 1)); };
    const std::span words = words_.first(count);
    const auto within =
        static_cast<std::size_t>(std::ranges::partition_point(words, is_within) - words.begin());
    if (within > 0) {
      append_tokens(within, 0, /*are_parts=*/false);
      context_.tokens.label_rest(stretch.is_labelled);
    } else {
      append_word_across_edge();
    }
    count -= std::max<std::size_t>(within, 1);
  }
}

void WordEncoder::append_word_across_edge() {
  const TextView word = text_.slice(words_[0]);
  words_ = words_.subspan(1);
  if (!entries_.empty()) entries_ = entries_.subspan(1);
  EncodeContext placing = context_;
  placing.tracks = true;
  place_word(placing, word.bytes);
  for (const PlacedToken& token : context_.workspace.placed_tokens) {
    context_.tokens.ids.push_back(token.id);
    context_.label_token({word.origin(token.first_byte), word.origin(token.last_byte)});
  }
}

void WordEncoder::look_ahead() {
  // Batches are made equal, since a small one has too few misses to merge well together.
  const std::size_t batches = (words_.size() - 1) / LookupScratch::kBatch + 1;
  const std::span words = words_.first((words_.size() - 1) / batches + 1);
  if (context_.uses_cache()) {
    entries_ = look_up_words(context_, text_.bytes.data(), words);
  } else {
    entries_ = {context_.workspace.lookup.entries.room(words.size()), words.size()};
    std::fill_n(context_.workspace.lookup.entries.data(), words.size(), WordEntry::unknown());
  }
}

}  // namespace tokserve::tokenizers
