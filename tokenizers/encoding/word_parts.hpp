#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "tokenizers/models/bpe_cuts.hpp"
#include "tokenizers/models/vocabulary.hpp"

namespace tokserve::tokenizers {

// For a model whose words start at each space marker, and whose pieces have one only at their
// start. Cut wherever no piece crosses, a text falls into parts that recur far more than its words
// do: "dog" and "," in place of "dog,". The words are then told from the tokens.
class WordParts {
 public:
  WordParts(BpeCuts cuts, const Vocabulary& pieces, std::string_view marker)
      : cuts_(std::move(cuts)), starts_word_(pieces.id_limit()) {
    pieces.for_each([&](std::string_view piece, TokenId id) {
      starts_word_[id] = piece.starts_with(marker) ? 1 : 0;
    });
  }

  [[nodiscard]] const BpeCuts& cuts() const noexcept { return cuts_; }

  // Numbers the words of a text that has tokens, from `word_id` on. Returns the next word id.
  std::uint32_t number_words(std::span<const TokenId> ids, std::uint32_t* word_ids,
                             std::uint32_t word_id) const noexcept {
    word_id -= starts_word_[ids.front()];
    for (const TokenId id : ids) *word_ids++ = word_id += starts_word_[id];
    return word_id + 1;
  }

 private:
  BpeCuts cuts_;
  std::vector<std::uint8_t> starts_word_;  // By id.
};

}  // namespace tokserve::tokenizers
