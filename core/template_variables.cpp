#include "core/template_variables.hpp"

#include <array>
#include <string>
#include <string_view>

#include "base/errors.hpp"

namespace tokserve::core {

void check_template_variables(chat::Value variables) {
  static constexpr auto kReserved = std::to_array<std::string_view>(
      {"messages", "conversation", "tools", "documents", "add_generation_prompt",
       "continue_final_message", "chat_template", "conversations", "self", "tokenize", "padding",
       "truncation", "max_length", "return_tensors", "return_dict", "return_assistant_tokens_mask",
       "tokenizer_kwargs"});
  for (const std::string_view name : kReserved) {
    if (variables.find(name).is_undefined()) continue;
    throw InputError("chat_template_kwargs cannot set " + std::string(name),
                     "chat_template_kwargs");
  }
}

}  // namespace tokserve::core
