#include "core/chunking/chunk_plan.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "base/errors.hpp"
#include "core/encode_plan.hpp"

namespace tokserve::core {
namespace {

// More than any text has tokens, and small enough that multiples of it cannot overflow.
constexpr std::size_t kLargestChunk = std::size_t{1} << 40U;

std::size_t max_tokens_of(const ChunkRequest& request) {
  const Model& model = *request.model;
  for (const std::optional<std::size_t> length :
       {request.chunking.max_tokens, model.tokenizer().config().max_seq_length,
        model.max_length()}) {
    if (length) return std::min(*length, kLargestChunk);
  }
  throw InputError(ErrorCause::kMissingField,
                   "max_tokens is required, as the model has no length of its own", "max_tokens");
}

}  // namespace

ChunkPlan plan_chunking(const ChunkRequest& request) {
  const ChunkOptions& given = request.chunking;
  const std::string_view prefix = given.prefix ? *given.prefix : std::string_view();
  for (const std::string_view text : request.texts) {
    if (prefix.size() + text.size() >= kGiB) {
      throw InputError("a text with its prefix must be shorter than 1 GiB", "text");
    }
  }
  if (given.max_chunks == 0U) throw InputError("max_chunks must be 1 or more", "max_chunks");
  return {.options = plan_counting(request.options, *request.model).options,
          .format = given.format.value_or(ChunkFormat::kText),
          .prefix = prefix,
          .max_tokens = max_tokens_of(request),
          .overlap_tokens = given.overlap_tokens.value_or(0),
          .max_chunks = given.max_chunks.value_or(SIZE_MAX),
          .return_input_ids = given.return_input_ids.value_or(false)};
}

std::size_t room_for_text(const ChunkPlan& plan, std::size_t taken) {
  if (taken >= plan.max_tokens) {
    std::string message = "max_tokens (" + std::to_string(plan.max_tokens) + ") leaves no room";
    message += taken == 0 ? " for text"
                          : " for text, as the prefix and the special tokens take " +
                                std::to_string(taken);
    throw InputError(message, "max_tokens");
  }
  const std::size_t room = plan.max_tokens - taken;
  if (plan.overlap_tokens >= room) {
    throw InputError("overlap_tokens (" + std::to_string(plan.overlap_tokens) +
                         ") leaves no room for new text: it must be less than the " +
                         std::to_string(room) + " tokens that max_tokens leaves for text",
                     "overlap_tokens");
  }
  return room;
}

}  // namespace tokserve::core
