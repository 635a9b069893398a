#pragma once

#include <string_view>

namespace tokserve::config {

// The encoding that tiktoken 0.14 gives for the name of an encoding or of a model, or empty.
// "gpt2" is left out, since it has always meant the hub's model, whose ids are the same.
[[nodiscard]] std::string_view openai_encoding_for(std::string_view name) noexcept;

}  // namespace tokserve::config
