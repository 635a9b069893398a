#pragma once

#include "chat/chat_templates.hpp"
#include "tokenizers/added_tokens/control_tokens.hpp"
#include "tokenizers/tokenizer.hpp"

namespace tokserve::chat {

// The special tokens, but for those of whitespace alone. Only a template may spell them.
[[nodiscard]] tokenizers::ControlTokens special_control_tokens(
    const tokenizers::Tokenizer& tokenizer);

// Those, and the other added tokens that the templates write. The assistant may spell one of the
// others, as it does <think>, unless it begins or ends a turn or frames another role's message.
[[nodiscard]] tokenizers::ControlTokens find_control_tokens(const tokenizers::Tokenizer& tokenizer,
                                                            const ChatTemplates& templates);

}  // namespace tokserve::chat
