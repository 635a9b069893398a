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
  void start(Call& call) override {
    spread_.reset();
    const core::JsonValue body = call.parse_body();
    foreign_ = dialects_.find(body);
    if (foreign_ != nullptr) return foreign_->start_with(call, body);

    const config::Limits& limits = call.settings().limits;
    read_native_request(body, call.models(), limits, request_);
    call.response().model_hash = request_.model->hash();
    wants_tensors_ = call.request().names_in_accept(TensorWriter::kMediaType);
    if (wants_tensors_) TensorWriter::check(request_);
    task_.start(
        request_, limits, [&call](std::size_t bytes) { call.reserve(bytes); }, call.pieces_ahead());
    is_encoded_ = false;
  }

  bool advance(Call& call, core::Slice& slice) override {
    if (foreign_ != nullptr) return foreign_->advance(call, slice);
    if (!is_encoded_) {
      // A few bytes of text can make a great many windows.
      const bool makes_windows = request_.options.return_overflowing_tokens.value_or(false);
      if (makes_windows && call.is_inline()) return false;
      if (!task_.run(slice)) return false;
      is_encoded_ = true;
      call.reserve_answer(likely_answer_bytes());
      start_answer(call);
      if (call.needs_worker_for(task_.result().total_length())) return false;
    }
    if (wants_tensors_) return write_alone(tensor_writer_, call, slice);
    if (!spread_) return write_alone(writer_, call, slice);
    return !call.is_inline() && write_spread(call, slice);
  }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept override {
    return request_.arena.allocated_bytes() + task_.allocated_bytes() +
           dialects_.allocated_bytes() + (spread_ ? spread_->allocated_bytes() : 0);
  }

 private:
  void start_answer(Call& call) {
    if (wants_tensors_) {
      call.response().content_type = TensorWriter::kMediaType;
      return tensor_writer_.start(request_, task_.result());
    }
    // One thread sends them all, and a few writers keep up with it.
    constexpr std::size_t kMostPartsAhead = 4;
    writer_.start(request_, task_.result(), task_.prompt());
    // Spreading sends parts, so it is for answers that would come in parts anyway.
    if (writer_.least_bytes() < 2 * call.part_bytes()) return;
    if (const std::size_t parts = std::min(call.pieces_ahead(), kMostPartsAhead); parts > 0) {
      spread_ = std::make_unique<SpreadAnswer>(writer_, call.part_bytes(), parts);
    }
  }

  bool write_spread(Call& call, core::Slice& slice) {
    const SpreadAnswer::Progress progress = spread_->advance(call.response().body, slice);
    if (progress == SpreadAnswer::Progress::kPart) call.end_part();
    return progress == SpreadAnswer::Progress::kLastPart;
  }

  template <typename Writer>
  bool write_alone(Writer& writer, Call& call, const core::Slice& slice) {
    while (!writer.step(call.response().body)) {
      if (call.should_pause(slice)) return false;
    }
    return true;
  }

  [[nodiscard]] std::size_t likely_answer_bytes() const noexcept {
    const bool has_offsets = request_.options.return_offsets_mapping.value_or(false);
    return task_.result().total_length() * (has_offsets ? 28 : 12);
  }

  TokenizeDialects dialects_;
  EncodeAdapter* foreign_ = nullptr;  // It has the request, unless that is native.

  core::EncodeRequest request_;
  core::EncodeTask task_;
  core::AnswerWriter writer_;
  std::unique_ptr<SpreadAnswer> spread_;
  TensorWriter tensor_writer_;
  bool wants_tensors_ = false;
  bool is_encoded_ = false;
};

}  // namespace

std::unique_ptr<Handler> make_tokenize_handler() { return std::make_unique<TokenizeHandler>(); }

}  // namespace tokserve::api
