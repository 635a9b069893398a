#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "tokenizers/batch/encoded_batch.hpp"
#include "tokenizers/encoding/options.hpp"
#include "tokenizers/post_processors/layout.hpp"
#include "tokenizers/tokenizer.hpp"

namespace tokserve::tokenizers {

// A token that ends every row, as if the post-processor added it: truncation leaves room for it,
// and padding comes outside it. If the post-processor does end a row with it, nothing changes.
class EndToken {
 public:
  // It is for calls with that tokenizer and that option. The id must have a token.
  EndToken(const Tokenizer& tokenizer, TokenId id, bool add_special_tokens);

  [[nodiscard]] const Layout& layout(bool is_pair) const noexcept {
    return layouts_[is_pair ? 1 : 0];
  }
  // Whether its template has ended a prompt with the token, but for white space.
  [[nodiscard]] bool ends(std::string_view prompt, const Author* authors) const noexcept;
  // Whether truncation has left a row of such a prompt, encoded alone, without it at the end.
  [[nodiscard]] bool is_cut_from(const EncodedBatch& batch,
                                 const Truncation& truncation) const noexcept;

 private:
  TokenId id_;
  std::string token_;
  std::array<Layout, 2> layouts_;
};

// The eos_token that the model's files name.
[[nodiscard]] std::optional<std::string> own_end_token(const Tokenizer& tokenizer);

// The layout of a call's rows.
[[nodiscard]] const Layout& layout_for(const Pipeline& pipeline, const EncodeOptions& options,
                                       bool is_pair) noexcept;

}  // namespace tokserve::tokenizers
