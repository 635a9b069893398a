#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "chat/conversation.hpp"
#include "chat/values/prompt.hpp"
#include "chat/values/runtime.hpp"
#include "tokenizers/added_tokens/control_tokens.hpp"
#include "tokenizers/formats/model_files.hpp"
#include "tokenizers/tokenizer.hpp"

namespace tokserve::chat {

namespace families {
class PromptWriter;
}  // namespace families

struct FamilyPrompt {
  Prompt prompt;
  // Where vLLM encodes the text before apart from the text after, though no token parts them.
  std::span<const std::size_t> seams;
};

// A family of models whose prompts vLLM writes with code, and not from a template, as it applies
// to one model. It is immutable, so any thread may use it.
class Family {
 public:
  using Renderer = std::function<void(families::PromptWriter&)>;

  // Nothing for a model that vLLM renders from its template. It goes by the files alone.
  [[nodiscard]] static std::optional<Family> of(const tokenizers::ModelFiles& files,
                                                const tokenizers::Tokenizer& tokenizer);

  [[nodiscard]] std::string_view name() const noexcept { return name_; }
  // Whether vLLM renders it so only in its Python front end, and not in the Rust one.
  [[nodiscard]] bool is_python_only() const noexcept { return is_python_only_; }
  // Why its prompts cannot be rendered exactly. Empty if they can.
  [[nodiscard]] const std::string& problem() const noexcept { return problem_; }
  [[nodiscard]] const tokenizers::ControlTokens& control_tokens() const noexcept {
    return control_tokens_;
  }

  // One render, on a runtime that has just been reset. The prompt lasts until the next reset. The
  // guard is told of scratch memory. Throws InputError, or what the runtime and the guard throw.
  [[nodiscard]] FamilyPrompt render(const Conversation& conversation, Runtime& runtime,
                                    const MemoryGuard& guard) const;

 private:
  std::string_view name_;
  bool is_python_only_ = false;
  std::string problem_;
  Renderer renderer_;
  tokenizers::ControlTokens control_tokens_;
};

}  // namespace tokserve::chat
