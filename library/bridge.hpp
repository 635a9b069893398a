#pragma once

#include <span>
#include <string_view>
#include <vector>

// The installed header has errors and offsets of its own, in an inline namespace, so after it a
// name such as tokserve::InputError is ambiguous. The core's headers therefore come first.
#include "base/errors.hpp"
#include "chat/parse_json.hpp"
#include "core/calls/call_context.hpp"
#include "core/columns.hpp"
#include "core/loading/load_source.hpp"
#include "core/template_variables.hpp"
#include "tokenizers/decode_stream.hpp"

namespace tokserve::engine {
using InputError = tokserve::InputError;
using LoadError = tokserve::LoadError;
}  // namespace tokserve::engine

#include "library/include/tokserve/tokenizer.hpp"

// Between the installed types and the engine's.
namespace tokserve::library {

// These lay the options over the defaults of the request's model, as the server does, and check the
// texts, which must outlive the request. They throw engine::InputError.
void fill_request(std::span<const v1::Input> inputs, bool is_batch,
                  const v1::EncodeOptions& options, core::EncodeRequest& request);
void fill_request(const v1::ChatInput& input, const v1::EncodeOptions& options,
                  core::EncodeRequest& request);
[[nodiscard]] core::ChunkRequest chunk_request(core::Model& model, std::string_view text,
                                               const v1::ChunkOptions& options);

// `encodings` has an empty one for each sample of the batch.
void fill_encodings(const tokenizers::EncodedBatch& batch, const core::RequestOptions& options,
                    std::span<v1::Encoding> encodings);
[[nodiscard]] std::vector<v1::TextChunk> public_chunks(const core::ChunkRequest& request,
                                                       const core::ChunkedTexts& result);

}  // namespace tokserve::library
