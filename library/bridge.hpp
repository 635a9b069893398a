#pragma once

#include <span>
#include <string_view>
#include <vector>

// The installed header gives its types the plain names that the engine's have too, in an inline
// namespace. From there on a name such as tokserve::Side is ambiguous. So every header of the
// engine that the library uses comes before it, and its types get a second name.
#include "base/errors.hpp"
#include "chat/parse_json.hpp"
#include "config/source_address.hpp"
#include "config/values.hpp"
#include "core/columns.hpp"
#include "core/loading/load_model.hpp"
#include "core/template_variables.hpp"
#include "library/call_states.hpp"

namespace tokserve::engine {
using InputError = tokserve::InputError;
using LoadError = tokserve::LoadError;
using OffsetUnit = tokserve::OffsetUnit;
using Padding = tokserve::Padding;
using Side = tokserve::Side;
using Truncation = tokserve::Truncation;
}  // namespace tokserve::engine

#include "library/include/tokserve/tokenizer.hpp"

// Between the installed types and the engine's.
namespace tokserve {

// These lay the options over the defaults of the request's model, as the server does, and check the
// texts, which must outlive the request. They throw engine::InputError.
void fill_request(std::span<const v1::Input> inputs, bool is_batch,
                  const v1::EncodeOptions& options, EncodeRequest& request);
void fill_request(const v1::ChatInput& input, const v1::EncodeOptions& options,
                  EncodeRequest& request);
[[nodiscard]] ChunkRequest chunk_request(Model& model, std::string_view text,
                                         const v1::ChunkOptions& options);

// `encodings` has an empty one for each sample of the batch.
void fill_encodings(const EncodedBatch& batch, const RequestOptions& options,
                    std::span<v1::Encoding> encodings);
[[nodiscard]] std::vector<v1::TextChunk> public_chunks(const ChunkRequest& request,
                                                       const ChunkedTexts& result);

}  // namespace tokserve
