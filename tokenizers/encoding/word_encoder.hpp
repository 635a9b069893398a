#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tokenizers/encoding/context.hpp"
#include "tokenizers/text/aligned_text.hpp"

namespace tokserve::tokenizers {

// Appends the tokens of the words of a text, in as many goes as its user likes. It looks words up
// in the cache a batch ahead.
class WordEncoder {
 public:
  WordEncoder(const EncodeContext& context, const TextView& text,
              std::span<const Span> words) noexcept
      : context_(context), text_(text), words_(words) {}

  // Takes the next `count` words. If the context tracks, it also appends word ids, from `word_id`
  // on, and for each offset the origins of the token's first and last byte. With `are_parts`, the
  // words are parts of one. Returns the next word id.
  std::uint32_t append(std::size_t count, std::uint32_t word_id, bool are_parts) {
    if (context_.labels == nullptr) return append_tokens(count, word_id, are_parts);
    append_labelled(*context_.labels, count);
    return word_id;  // The context does not track.
  }

 private:
  std::uint32_t append_tokens(std::size_t count, std::uint32_t word_id, bool are_parts);
  void append_labelled(const BlockLabels& labels, std::size_t count);
  void append_word_across_edge();
  void look_ahead();

  const EncodeContext& context_;
  TextView text_;
  std::span<const Span> words_;         // Those that are left,
  std::span<const WordEntry> entries_;  // and the entries of the first of them.
};

}  // namespace tokserve::tokenizers
