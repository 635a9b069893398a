#include "server/api/dialects/encode_adapter.hpp"

#include <string>

#include "base/errors.hpp"

namespace tokserve::api {

void EncodeAdapter::start_with(Call& call, core::JsonValue body) {
  steps_ = {};
  is_encoded_ = false;
  read(call, body, request_);
  task_.start(
      request_, call.settings().limits, [&call](std::size_t bytes) { call.reserve(bytes); },
      call.pieces_ahead());
}

bool EncodeAdapter::advance(Call& call, core::Slice& slice) {
  if (!is_encoded_) {
    // A few bytes of text can make a great many windows.
    const bool makes_windows = request_.options.return_overflowing_tokens.value_or(false);
    if (makes_windows && call.is_inline()) return false;
    if (!task_.run(slice)) return false;
    is_encoded_ = true;
    const std::size_t most_tokens = call.settings().limits.max_output_tokens;
    if (result().total_length() + passed_ids() > most_tokens) {
      throw InputError("the answer would hold more than the limit of " +
                       std::to_string(most_tokens) + " tokens, the ids that were sent included");
    }
    steps_ = write(call.response());
    constexpr std::size_t kLikelyBytesPerToken = 8;
    call.reserve_answer((result().total_length() + passed_ids()) * kLikelyBytesPerToken);
    if (call.needs_worker_for(result().total_length())) return false;
  }
  return steps_.advance(call, slice);
}

std::size_t EncodeAdapter::allocated_bytes() const noexcept {
  return request_.arena.allocated_bytes() + task_.allocated_bytes() + own_bytes();
}

}  // namespace tokserve::api
