#include "server/api/dialects/encode_adapter.hpp"

#include <string>

#include "base/errors.hpp"

namespace tokserve::api {

void EncodeAdapter::answer_body(Call& call, core::JsonValue body) {
  read(call, body, request_);
  const std::size_t tokens = encode_for(call, request_, task_).total_length();
  const std::size_t most_tokens = call.settings().limits.max_output_tokens;
  if (tokens + passed_ids() > most_tokens) {
    throw InputError(ErrorCause::kOverLimit, "the answer would hold more than the limit of " +
                                                 std::to_string(most_tokens) +
                                                 " tokens, the ids that were sent included");
  }
  constexpr std::size_t kLikelyBytesPerToken = 8;
  call.reserve_answer((tokens + passed_ids()) * kLikelyBytesPerToken);
  call.move_to_worker_for(tokens);
  AnswerStream out(call);
  write(call, out);
}

std::size_t EncodeAdapter::allocated_bytes() const noexcept {
  return request_.arena.allocated_bytes() + task_.allocated_bytes() + own_bytes();
}

}  // namespace tokserve::api
