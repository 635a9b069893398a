#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "tokenizers/tokenizer.hpp"

namespace tokserve::tokenizers {

// Gives the text of ids as they come. The pieces, with that of flush(), join to exactly what
// Tokenizer::decode() gives for all the ids, so it holds back whatever a later id could change.
//
// It decodes the last few ids again at each step, and drops the older ones once the decoder would
// be in the same state without them. So the work for an id does not grow with the text.
// The tokenizer must outlive it, and one thread may use it at a time.
class DecodeStream {
 public:
  // All that it remembers, so that a stream can go on elsewhere.
  struct State {
    std::vector<TokenId> ids;
    std::size_t given_bytes = 0;  // Of their text.
  };

  // These throw InputError for an id that cannot be decoded, and then change nothing.
  DecodeStream(const Tokenizer& tokenizer, bool skip_special_tokens) noexcept
      : tokenizer_(&tokenizer), skip_special_tokens_(skip_special_tokens) {}
  // Any state is safe.
  DecodeStream(const Tokenizer& tokenizer, bool skip_special_tokens, const State& state);

  // Takes ids whose text is not wanted. A character that they leave unfinished is given later.
  void pass_over(std::span<const TokenId> prompt);
  // Returns the new text, which is valid UTF-8 and may be empty.
  [[nodiscard]] std::string step(std::span<const TokenId> ids);
  // Returns what is held back, and starts anew.
  [[nodiscard]] std::string flush();

  [[nodiscard]] const State& state() const noexcept { return state_; }

 private:
  struct Settled;

  void append(std::span<const TokenId> ids);
  [[nodiscard]] Settled settle(std::span<const TokenId> ids) const;
  [[nodiscard]] std::string take_new(const std::string& text);
  void drop_old_ids(const Settled& all);

  const Tokenizer* tokenizer_;
  bool skip_special_tokens_;
  State state_;
};

}  // namespace tokserve::tokenizers
