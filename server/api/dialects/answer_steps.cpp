#include "server/api/dialects/answer_steps.hpp"

#include "base/json_writer.hpp"

namespace tokserve::api {

using Coroutine = std::coroutine_handle<AnswerSteps::Promise>;

void AnswerSteps::Destroy::operator()(Promise* promise) const noexcept {
  Coroutine::from_promise(*promise).destroy();
}

bool AnswerSteps::step(Output& out) {
  if (std::exchange(holds_comma_, false)) out.push_back(',');
  std::size_t values = 0;
  if (resume(values)) return true;
  // close_list() cannot take back a comma that has been sent.
  holds_comma_ = !out.empty() && out.back() == ',';
  if (holds_comma_) out.pop_back();
  return false;
}

bool AnswerSteps::advance(Call& call, const core::Slice& slice) {
  while (!step(call.response().body)) {
    if (call.should_pause(slice)) return false;
  }
  return true;
}

bool AnswerSteps::resume(std::size_t& values) {
  const Coroutine coroutine = Coroutine::from_promise(*promise_);
  while (!coroutine.done()) {
    AnswerSteps& inner = promise_->inner;
    if (values >= kStepValues || (inner.promise_ && !inner.resume(values))) return false;
    inner = {};
    coroutine.resume();
    values += 1 + std::exchange(promise_->values, 0);  // An empty row takes time too.
  }
  return true;
}

AnswerSteps write_string(Output& out, std::string_view text) {
  out.push_back('"');
  co_yield write_escaped(out, text);
  out.push_back('"');
}

AnswerSteps write_escaped(Output& out, std::string_view text) {
  constexpr std::size_t kBytesPerValue = 16;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, AnswerSteps::kStepValues * kBytesPerValue);
    append_json_escaped(out, part);
    text.remove_prefix(part.size());
    co_yield part.size() / kBytesPerValue;
  }
}

}  // namespace tokserve::api
