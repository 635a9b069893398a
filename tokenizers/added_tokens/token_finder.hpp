#pragma once

#include <bitset>
#include <cstddef>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "base/trie.hpp"
#include "tokenizers/added_tokens/added_token.hpp"
#include "tokenizers/added_tokens/control_tokens.hpp"
#include "tokenizers/kernels/prefix_filter.hpp"
#include "tokenizers/text/aligned_text.hpp"

namespace tokserve::tokenizers {

// A stretch of text: one added token, with any whitespace that it takes in, or none at all.
struct Segment {
  Span span;
  const AddedToken* token;
};

// Finds added tokens in a text.
class TokenFinder {
 public:
  // The tokens that are left as text.
  struct Exceptions {
    bool special = false;
    const ControlFilter* filter = nullptr;  // Those that it forbids, if it is set.
  };

  // The tokens must outlive it.
  TokenFinder(std::vector<const AddedToken*> tokens, TokenSearch search, Kernel kernel);

  [[nodiscard]] bool empty() const noexcept { return tokens_.empty(); }
  [[nodiscard]] bool strips_whitespace() const noexcept { return strips_whitespace_; }

  // Replaces `segments` with those of the text. None of them is empty.
  void split(const TextView& view, Exceptions exceptions, Buffer<Segment>& segments) const;

  // Whether some token's spelling overlaps or touches text[begin, end).
  [[nodiscard]] bool occurs_near(std::string_view text, std::size_t begin,
                                 std::size_t end) const noexcept;
  // Whether, in some text, a token might touch a cut between these two characters.
  [[nodiscard]] bool may_touch(char32_t before, char32_t after) const;

 private:
  class LongestFirstSearch;

  void split_longest_first(const TextView& view, Exceptions exceptions,
                           Buffer<Segment>& segments) const;
  [[nodiscard]] Trie::Match longest_permitted(const TextView& view, std::size_t at,
                                              const ControlFilter* filter) const;

  TokenSearch search_;
  std::vector<const AddedToken*> tokens_;
  Trie trie_;
  PrefixFilter starts_;
  std::bitset<256> first_bytes_;
  std::bitset<256> last_bytes_;
  std::bitset<1U << 16U> byte_pairs_;
  std::size_t longest_ = 0;
  bool strips_whitespace_ = false;
};

}  // namespace tokserve::tokenizers
