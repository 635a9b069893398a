#include "core/chunking/chunk_plan.hpp"

#include <algorithm>
#include <cstdint>

#include "base/errors.hpp"
#include "core/encode_plan.hpp"

namespace tokserve::core {
namespace {

// More than any text has tokens, and small enough that multiples of it cannot overflow.
constexpr std::size_t kLargestChunk = std::size_t{1} << 40U;

std::size_t max_tokens_of(const ChunkRequest& request) {
  const Model& model = *request.model;
  for (const std::optional<std::size_t> length :
       {request.max_tokens, model.tokenizer().config().max_seq_length, model.max_length()}) {
    if (length) return std::min(*length, kLargestChunk);
  }
  throw InputError(ErrorCause::kMissingField,
                   "max_tokens is required, as the model has no length of its own", "max_tokens");
}

}  // namespace

ChunkPlan plan_chunking(const ChunkRequest& request) {
  for (const std::string_view text : request.texts) {
    if (request.prefix.size() + text.size() >= kGiB) {
      throw InputError("a text with its prefix must be shorter than 1 GiB", "text");
    }
  }
  if (request.max_chunks == 0U) throw InputError("max_chunks must be 1 or more", "max_chunks");
  return {.options = plan_counting(request.options, *request.model).options,
          .prefix = request.prefix,
          .max_tokens = max_tokens_of(request),
          .overlap_tokens = request.overlap_tokens,
          .max_chunks = request.max_chunks.value_or(SIZE_MAX)};
}

}  // namespace tokserve::core
