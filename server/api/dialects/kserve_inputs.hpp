#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "core/json/reader.hpp"
#include "server/http/message.hpp"
#include "tokenizers/batch/batch_encoder.hpp"

// Reads the tensors of an inference request. Each function throws InputError.
namespace tokserve::api::kserve {

struct FramedBody {
  std::span<char> json;
  std::string_view binary;  // The raw tensors that follow it, if any do.
};

[[nodiscard]] FramedBody split_body(const http::Request& request);

// Fills `input` anew. Its texts point into the parsed JSON and into `binary`.
void read_inputs(core::JsonValue body, std::string_view binary, std::size_t max_batch,
                 tokenizers::BatchInput& input);

// The `parameters` of a request or a tensor, and a member of them.
[[nodiscard]] std::optional<core::JsonValue> parameters_of(core::JsonValue owner);
[[nodiscard]] std::optional<core::JsonValue> parameter(core::JsonValue owner,
                                                       std::string_view name);
// Refuses what is not a tensor that travels in the body, and returns its name.
[[nodiscard]] std::string_view read_tensor_name(std::string_view list, core::JsonValue tensor);

}  // namespace tokserve::api::kserve
