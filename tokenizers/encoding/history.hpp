#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/buffer.hpp"
#include "tokenizers/text/author.hpp"
#include "tokenizers/text/token_id.hpp"

namespace tokserve::tokenizers {

// A block of a chat prompt that ends at a safe cut. With the tokenizer and the options, this is all
// that its ids depend on.
struct PromptBlock {
  // What the text before it hands on.
  struct Start {
    bool is_first = false;
    std::size_t continued_stages = 0;  // As in Cut.
    float running_score = 0;           // As in ModelScratch, or 0 if the model has none.

    bool operator==(const Start&) const = default;
  };

  Start start;
  std::string_view text;
  std::span<const Author> authors;
};

// The blocks that earlier prompts had, with one tokenizer and the same options. Any thread may use
// it.
class History {
 public:
  struct Lookup {
    std::uint64_t key = 0;                    // For keep().
    std::optional<float> running_score = {};  // At the block's end, if it was found.
  };

  // The usual size of a block, which makes it worth a lookup.
  [[nodiscard]] virtual std::size_t block_bytes() const noexcept = 0;
  // Appends the block's ids, if it has them.
  [[nodiscard]] virtual Lookup recall(const PromptBlock& block, Buffer<TokenId>& ids) = 0;
  // Offers what encoding gave for a block that was not found.
  virtual void keep(std::uint64_t key, const PromptBlock& block, std::span<const TokenId> ids,
                    float running_score) = 0;

 protected:
  ~History() = default;
};

}  // namespace tokserve::tokenizers
