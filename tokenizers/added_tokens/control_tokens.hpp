#pragma once

#include <string_view>
#include <vector>

#include "tokenizers/added_tokens/added_token.hpp"
#include "tokenizers/text/aligned_text.hpp"
#include "tokenizers/text/author.hpp"

namespace tokserve::tokenizers {

class Vocabulary;

// The added tokens that give a prompt its structure, and that a request must not be able to spell.
class ControlTokens {
 public:
  // `least_trusted` is the last author who may still spell it. The strictest call counts.
  void add(const AddedToken& token, const Vocabulary& vocabulary, Author least_trusted);

  [[nodiscard]] bool contains(TokenId id) const noexcept {
    return id < is_control_.size() && is_control_[id];
  }
  [[nodiscard]] Author least_trusted(TokenId id) const noexcept {
    if (!contains(id)) return Author::kRequest;
    return is_templates_own_[id] ? Author::kTemplate : Author::kAssistant;
  }
  [[nodiscard]] std::vector<TokenId> ids() const;  // In order.

  // Whether some are looked for in the normalized text.
  [[nodiscard]] bool has_normalized() const noexcept { return has_normalized_; }
  // Whether some are in the model's own vocabulary, so that it could make them from plain text.
  [[nodiscard]] bool has_model_tokens() const noexcept { return has_model_tokens_; }

 private:
  std::vector<bool> is_control_;
  std::vector<bool> is_templates_own_;
  bool has_normalized_ = false;
  bool has_model_tokens_ = false;
};

// Says where a control token may stand in one block of a prompt.
struct ControlFilter {
  const ControlTokens& tokens;
  std::string_view block;
  const Author* authors;  // One for each byte of the block.

  // `spelling` is the token's text at any stage, with its origins in the block.
  [[nodiscard]] bool permits(TokenId id, const TextView& spelling) const;
};

}  // namespace tokserve::tokenizers
