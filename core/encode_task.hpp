#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include "chat/prompt_renderer.hpp"
#include "config/settings.hpp"
#include "core/encode_plan.hpp"
#include "core/model.hpp"
#include "core/request_options.hpp"
#include "core/runtime/slice.hpp"
#include "tokenizers/batch/batch_encoder.hpp"

namespace tokserve::core {

class SpreadEncoding;

// What every dialect turns its body into.
struct EncodeRequest {
  Model* model = nullptr;
  RequestOptions options;  // It starts as a copy of model->defaults().
  tokenizers::BatchInput input;
  bool is_batch = false;  // The texts came as a list, so the answer has one for each.

  // If it is set, its prompt is the one text, and `input` is not read.
  std::optional<chat::Conversation> conversation = {};
  chat::Arena arena = {};    // For the conversation's values. Whoever fills it resets it first.
  bool return_text = false;  // The answer holds the prompt.
};

// The one way from an EncodeRequest to its result: check it, render its conversation if it has
// one, encode. After a start, call run() with a slice after another, or else run_to_end().
// One task can run many requests in turn. One thread may use it at a time.
class EncodeTask {
 public:
  EncodeTask();
  ~EncodeTask();

  // The request and its texts must outlive the slices and the result. Throws InputError.
  // If there is much text, idle workers may encode up to `pieces_ahead` pieces of it.
  void start(const EncodeRequest& request, const config::Limits& limits, tokenizers::ScratchGuard guard = {},
             std::size_t pieces_ahead = 0);
  // The same, with the plan of plan_counting(): the counts are the lengths of the rows.
  void start_counting(const EncodeRequest& request, const config::Limits& limits, tokenizers::ScratchGuard guard = {},
                      std::size_t pieces_ahead = 0);
  // For work that no budget bounds and nobody helps with. One plan may serve many requests.
  void start_planned(const EncodeRequest& request, const EncodePlan& plan);

  // Works under a lease until the slice is over, and returns whether the result is complete. It
  // then adds to the model's counters. Throws InputError.
  [[nodiscard]] bool run(Slice& slice);
  // Does all the work on this thread, with what the caller lends it. Throws InputError.
  void run_to_end(Instance& instance, tokenizers::WordCache& cache);

  [[nodiscard]] const tokenizers::EncodedBatch& result() const noexcept { return encoder_.result(); }
  // The rendered conversation, or empty if there was none. It lasts as long as the result.
  [[nodiscard]] std::string_view prompt() const noexcept;
  // The request's arena is not counted.
  [[nodiscard]] std::size_t allocated_bytes() const noexcept;

 private:
  void begin(const EncodeRequest& request, const EncodePlan& plan, std::size_t max_inflight_bytes,
             tokenizers::ScratchGuard guard, std::size_t pieces_ahead);
  void start_encoder(const tokenizers::BatchInput& input);
  [[nodiscard]] bool render();
  [[nodiscard]] bool encode_alone(const tokenizers::StepResources& resources, const Slice& slice);
  [[nodiscard]] bool encode_spread(const tokenizers::StepResources& resources, Slice& slice);
  void count() const noexcept;

  const EncodeRequest* request_ = nullptr;
  EncodePlan plan_;
  tokenizers::ScratchGuard guard_;
  std::size_t pieces_ahead_ = 0;
  std::size_t max_inflight_bytes_ = 0;
  std::size_t text_bytes_ = 0;
  chat::PromptRenderer renderer_;
  tokenizers::BatchInput prompt_;
  bool needs_rendering_ = false;
  tokenizers::BatchEncoder encoder_;
  std::unique_ptr<SpreadEncoding> spread_;
};

}  // namespace tokserve::core
