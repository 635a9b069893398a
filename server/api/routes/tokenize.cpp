#include <algorithm>
#include <cstddef>
#include <memory>

#include "core/encode_task.hpp"
#include "core/json/answer_writer.hpp"
#include "server/api/call.hpp"
#include "server/api/dialects/tokenize_dialects.hpp"
#include "server/api/native/request.hpp"
#include "server/api/native/spread_answer.hpp"
#include "server/api/native/tensor_writer.hpp"
#include "server/api/routes/native_routes.hpp"

namespace tokserve::api {
namespace {

class TokenizeHandler final : public Handler {
 public:
  void answer(Call& call) override {
    spread_.reset();
    const core::JsonValue body = call.parse_body();
    if (EncodeAdapter* dialect = dialects_.find(body)) return dialect->answer_body(call, body);

    read_native_request(body, call.models(), call.settings().limits, request_);
    call.answer_for(*request_.model);
    const bool wants_tensors = call.request().names_in_accept(kTensorsMediaType);
    if (wants_tensors) check_fits_tensors(request_);

    const tokenizers::EncodedBatch& batch = encode_for(call, request_, task_);
    const std::size_t likely_bytes_per_token =
        request_.options.return_offsets_mapping == true ? 28 : 12;
    call.reserve_answer(batch.total_length() * likely_bytes_per_token);
    call.move_to_worker_for(batch.total_length());
    wants_tensors ? write_tensors(call, request_.options, batch) : write_json(call, batch);
  }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept override {
    return request_.arena.allocated_bytes() + task_.allocated_bytes() +
           dialects_.allocated_bytes() + (spread_ ? spread_->allocated_bytes() : 0);
  }

 private:
  void write_json(Call& call, const tokenizers::EncodedBatch& batch) {
    core::AnswerWriter writer;
    writer.start(request_, batch, task_.prompt());
    // Spreading sends parts, so it is for answers that would come in parts anyway. One thread sends
    // them all, and a few writers keep up with it. Smaller parts are still in the processor's cache
    // when they are sent.
    constexpr std::size_t kMostPartsAhead = 8;
    const bool is_long = writer.least_bytes() >= 2 * call.part_bytes();
    if (const std::size_t parts = is_long ? std::min(call.pieces_ahead(), kMostPartsAhead) : 0) {
      spread_ = std::make_unique<SpreadAnswer>(writer, call.part_bytes() / 4, parts);
      call.move_to_worker();
      while (!spread_->next_part(call.response().body, call)) call.send_part();
    } else {
      while (!writer.step(call.response().body)) call.answer_checkpoint();
    }
  }

  TokenizeDialects dialects_;
  core::EncodeRequest request_;
  core::EncodeTask task_;
  std::unique_ptr<SpreadAnswer> spread_;
};

}  // namespace

std::unique_ptr<Handler> make_tokenize_handler() { return std::make_unique<TokenizeHandler>(); }

}  // namespace tokserve::api
