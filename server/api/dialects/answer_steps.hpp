#pragma once

#include <coroutine>
#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>

#include "base/output.hpp"
#include "core/runtime/slice.hpp"
#include "server/api/call.hpp"

namespace tokserve::api {

// The writing of an answer, as a coroutine, so that a long one can pause and be sent in parts and
// still be written by plain loops. Such a function appends to the output, and may
//
//   co_yield values;          say about how many values it has just written, or
//   co_yield write_more();    have another such function write its share.
//
// Nothing runs before the first step. What it is given by reference must outlive the steps.
class [[nodiscard]] AnswerSteps {
 public:
  static constexpr std::size_t kStepValues = 4096;

  struct Promise;
  using promise_type = Promise;  // NOLINT(readability-identifier-naming): the language's name.

  AnswerSteps() = default;

  // Writes about kStepValues more values, and returns whether the answer is complete. Between
  // steps, `out` may be sent and cleared. Throws what the coroutine throws.
  [[nodiscard]] bool step(Output& out);
  // Takes steps for the call's response until it should pause.
  [[nodiscard]] bool advance(Call& call, const core::Slice& slice);

 private:
  struct Destroy {
    void operator()(Promise* promise) const noexcept;
  };

  [[nodiscard]] bool resume(std::size_t& values);

  std::unique_ptr<Promise, Destroy> promise_;
  bool holds_comma_ = false;
};

struct AnswerSteps::Promise {
  AnswerSteps get_return_object() noexcept {
    AnswerSteps steps;
    steps.promise_.reset(this);
    return steps;
  }
  std::suspend_always initial_suspend() noexcept { return {}; }
  std::suspend_always final_suspend() noexcept { return {}; }
  std::suspend_always yield_value(std::size_t written) noexcept {
    values = written;
    return {};
  }
  std::suspend_always yield_value(AnswerSteps&& steps) noexcept {
    inner = std::move(steps);
    return {};
  }
  void return_void() noexcept {}
  [[noreturn]] void unhandled_exception() { throw; }

  std::size_t values = 0;
  AnswerSteps inner;
};

// Ends a list whose elements were each written with a comma after them.
inline void close_list(Output& out) {
  if (!out.empty() && out.back() == ',') out.pop_back();
  out.push_back(']');
}

// Appends valid UTF-8 of any length as a JSON string: in quotes, or only what goes between them.
AnswerSteps write_string(Output& out, std::string_view text);
AnswerSteps write_escaped(Output& out, std::string_view text);

}  // namespace tokserve::api
