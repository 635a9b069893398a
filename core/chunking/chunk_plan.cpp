#include "core/chunking/chunk_plan.hpp"

#include <algorithm>
#include <cstdint>

#include "core/encode_plan.hpp"
#include "tokenizers/errors.hpp"

namespace tokserve {
namespace {

// More than any text has tokens, and small enough that multiples of it cannot overflow.
constexpr std::size_t kLargestChunk = std::size_t{1} << 40U;

std::size_t max_tokens_of(const ChunkRequest& request) {
  const Model& model = *request.model;
  for (const std::optional<std::size_t> length :
       {request.max_tokens, model.tokenizer().config().max_seq_length, model.max_length()}) {
    if (length) return std::min(*length, kLargestChunk);
  }
  throw InputError("max_tokens is required, as the model has no length of its own", "max_tokens");
}

}  // namespace

ChunkPlan plan_chunking(const ChunkRequest& request) {
  for (const std::string_view text : request.texts) {
    if (request.prefix.size() + text.size() >= kGiB) {
      throw InputError("a text with its prefix must be shorter than 1 GiB", "text");
    }
  }
  if (request.max_chunks == 0U) throw InputError("max_chunks must be 1 or more", "max_chunks");
  const EncodePlan encoding =
      plan_encoding(options_for_counting(request.options), *request.model, limits_for_counting({}));
  return {.tokenizer = &request.model->tokenizer(),
          .options = encoding.options,
          .prefix = request.prefix,
          .max_tokens = max_tokens_of(request),
          .overlap_tokens = request.overlap_tokens,
          .max_chunks = request.max_chunks.value_or(SIZE_MAX)};
}

RequestOptions options_for_counting(const RequestOptions& options) {
  RequestOptions kept;
  kept.is_split_into_words = options.is_split_into_words;
  kept.add_special_tokens = options.add_special_tokens;
  kept.split_special_tokens = options.split_special_tokens;
  kept.parse_control_tokens = options.parse_control_tokens;
  kept.add_prefix_space = options.add_prefix_space;
  return kept;
}

Limits limits_for_counting(Limits limits) noexcept {
  limits.max_output_tokens = SIZE_MAX;
  return limits;
}

}  // namespace tokserve
