#include <algorithm>
#include <cstddef>

#include "core/encode_task.hpp"
#include "server/call.hpp"
#include "server/native/answer_writer.hpp"
#include "server/native/request.hpp"
#include "server/routes/handlers.hpp"

namespace tokserve {
namespace {

class TokenizeHandler final : public Handler {
 public:
  void start(Call& call) override {
    const Limits& limits = call.service().settings.limits;
    read_native_request(call.parse_body(), call.service().models, limits, request_);
    task_.start(request_, limits, [&call](std::size_t bytes) { call.reserve(bytes); });
    is_encoded_ = false;
  }

  bool advance(Call& call, Slice& slice) override {
    if (!is_encoded_) {
      // A few bytes of text can make a great many windows.
      const bool makes_windows = request_.options.return_overflowing_tokens.value_or(false);
      if (makes_windows && call.is_inline()) return false;
      if (!task_.run(slice)) return false;
      is_encoded_ = true;
      writer_.start(request_, task_.result());
      call.reserve();  // This is the last chance to refuse.
      if (call.needs_worker_for(task_.result().total_length())) return false;
    }
    Output& out = call.response().body;
    // Under overload most calls are new, and growing their buffer bit by bit copies it many times.
    if (out.empty()) out.room(std::min(likely_answer_bytes(), Call::kPartBytes));
    while (!writer_.step(out)) {
      if (call.should_pause(slice)) return false;
    }
    return true;
  }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept override {
    return task_.allocated_bytes();
  }

 private:
  [[nodiscard]] std::size_t likely_answer_bytes() const noexcept {
    const bool has_offsets = request_.options.return_offsets_mapping.value_or(false);
    return task_.result().total_length() * (has_offsets ? 28 : 12);
  }

  EncodeRequest request_;
  EncodeTask task_;
  AnswerWriter writer_;
  bool is_encoded_ = false;
};

}  // namespace

std::unique_ptr<Handler> make_tokenize_handler() { return std::make_unique<TokenizeHandler>(); }

}  // namespace tokserve
