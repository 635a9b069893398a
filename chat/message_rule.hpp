#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "chat/conversation.hpp"
#include "chat/values/arena.hpp"
#include "tokenizers/formats/model_files.hpp"
#include "tokenizers/tokenizer.hpp"

namespace tokserve::chat {

class Runtime;

// OpenAI does not publish the prompts of its chat models, only a rule for their length, in its
// cookbook's "How to count tokens with tiktoken": the tokens of some texts, each encoded by itself,
// and so many more around them. docs/chat.md says where we go beyond it.
class MessageRule {
 public:
  // Nothing unless the model is a rank file with the encoding cl100k_base or o200k_base.
  [[nodiscard]] static std::optional<MessageRule> of(const tokenizers::ModelFiles& files,
                                                     const tokenizers::Tokenizer& tokenizer);

  // Replaces `texts` with those to count, and returns how many tokens to add to theirs. They last
  // as long as the conversation and the runtime's values. Throws InputError, or what the runtime
  // and the guard throw.
  [[nodiscard]] std::size_t list_texts(const Conversation& conversation, Runtime& runtime,
                                       const MemoryGuard& guard,
                                       std::vector<std::string_view>& texts) const;

 private:
  explicit MessageRule(std::size_t per_function) noexcept : per_function_(per_function) {}

  std::size_t per_function_;  // The one number in which the encodings differ.
};

}  // namespace tokserve::chat
