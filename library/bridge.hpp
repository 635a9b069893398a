#pragma once

#include <span>

// The installed header gives its types the plain names that the engine's have too, in an inline
// namespace. From there on a name such as tokserve::Side is ambiguous. So every header of the
// engine that the library uses comes before it, and its types get a second name.
#include "core/encode_plan.hpp"
#include "library/call_states.hpp"
#include "tokenizers/encoded_batch.hpp"
#include "tokenizers/errors.hpp"
#include "tokenizers/formats/load_tokenizer.hpp"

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

// Lays the options over the model's defaults, as the server does with those of a request.
[[nodiscard]] RequestOptions request_options(const v1::EncodeOptions& given, const Model& model);

// Checks the texts, since the engine trusts them. Throws engine::InputError.
void fill_batch_input(std::span<const v1::Input> inputs, bool is_batch, BatchInput& batch);

// `encodings` has an empty one for each sample of the batch.
void fill_encodings(const EncodedBatch& batch, const RequestOptions& options,
                    std::span<v1::Encoding> encodings);

}  // namespace tokserve
