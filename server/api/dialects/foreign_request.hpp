#pragma once

#include <cstddef>
#include <string_view>

#include "core/encode_task.hpp"
#include "core/json/reader.hpp"
#include "server/api/call.hpp"

// The rules that the requests of other servers share. Unknown fields are ignored, since clients
// send whole requests that were meant for generation. What reads a field throws InputError.
namespace tokserve::api {

// The model that `model` names, in the body or in the query. Throws UnknownModel.
[[nodiscard]] core::Model& model_of_body(Call& call, core::JsonValue body);
[[nodiscard]] core::Model& model_of_query(Call& call);

// The model's length as vLLM and as TEI report it. Their clients need it to be a 32-bit integer.
[[nodiscard]] std::size_t vllm_max_model_len(const core::Model& model) noexcept;
[[nodiscard]] std::size_t tei_max_input_length(const core::Model& model) noexcept;

// Leaves the request without texts, and with none of the defaults that would pad, truncate or
// add to an answer.
void begin_foreign_request(core::Model& model, core::EncodeRequest& request);
// As a row of its own.
void add_text(core::EncodeRequest& request, std::string_view text);
// Adds a field that is a string, or a batch of strings.
void read_texts(const Call& call, core::JsonValue body, std::string_view field,
                core::EncodeRequest& request);

[[nodiscard]] core::JsonValue read_required(core::JsonValue object, std::string_view field);
[[nodiscard]] bool read_flag(core::JsonValue object, std::string_view field, bool fallback);
// An id that stands at `index` of a list, and passes through without being looked up.
[[nodiscard]] tokenizers::TokenId read_listed_id(std::string_view field, std::size_t index,
                                                 core::JsonValue value);

}  // namespace tokserve::api
