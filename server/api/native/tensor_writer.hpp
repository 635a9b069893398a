#pragma once

#include <string_view>

#include "core/encode_task.hpp"
#include "server/api/call.hpp"
#include "tokenizers/batch/encoded_batch.hpp"

namespace tokserve::api {

inline constexpr std::string_view kTensorsMediaType = "application/x-safetensors";

// Throws InputError if the request asks for strings, which a tensor cannot hold.
void check_fits_tensors(const core::EncodeRequest& request);

// Writes the answer of POST /tokenize as a safetensors file.
void write_tensors(Call& call, const core::RequestOptions& options,
                   const tokenizers::EncodedBatch& batch);

}  // namespace tokserve::api
