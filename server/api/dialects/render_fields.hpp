#pragma once

#include <cstddef>
#include <limits>
#include <utility>

#include "base/output.hpp"
#include "core/encode_task.hpp"
#include "core/json/reader.hpp"

// The fields that vLLM's render routes share. Every function throws InputError.
namespace tokserve::api {

// How much of a prompt's tokens an answer keeps.
struct PromptCut {
  std::size_t most_tokens = std::numeric_limits<std::size_t>::max();
  tokenizers::Side side = tokenizers::Side::kLeft;

  // The first token that is kept, and the one after the last.
  [[nodiscard]] std::pair<std::size_t, std::size_t> range_of(std::size_t length) const noexcept {
    if (length <= most_tokens) return {0, length};
    if (side == tokenizers::Side::kLeft) return {length - most_tokens, length};
    return {0, most_tokens};
  }
};

// It also sets the request's truncation, where that takes a share of the cutting. The request must
// have its model and its add_special_tokens.
[[nodiscard]] PromptCut read_prompt_cut(core::JsonValue body, core::EncodeRequest& request);
// What the Responses API's `truncation` asks for.
[[nodiscard]] PromptCut read_responses_cut(core::JsonValue body, const core::Model& model);

// Appends the members that end each object of an answer, most of which echo the body. The
// request must have its conversation if it is a chat.
void append_echoed_fields(core::JsonValue body, core::EncodeRequest& request, Output& out);
// The same for a body of Anthropic's Messages API, and for one of the Responses API. As in
// vllm-rs, a member without a value is left out.
void append_messages_fields(core::JsonValue body, core::EncodeRequest& request, Output& out);
void append_responses_fields(core::JsonValue body, core::EncodeRequest& request, Output& out);

}  // namespace tokserve::api
