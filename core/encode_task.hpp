#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include "config/settings.hpp"
#include "core/encode_plan.hpp"
#include "core/model.hpp"
#include "core/request_options.hpp"
#include "core/slice.hpp"
#include "tokenizers/batch_encoder.hpp"
#include "tokenizers/chat/prompt_renderer.hpp"

namespace tokserve {

class SpreadEncoding;

// What every dialect turns its body into.
struct EncodeRequest {
  Model* model = nullptr;
  RequestOptions options;  // It starts as a copy of model->defaults().
  BatchInput input;
  bool is_batch = false;  // The texts came as a list, so the answer has one for each.

  // If it is set, its prompt is the one text, and `input` is not read.
  std::optional<chat::Conversation> conversation = {};
  chat::Arena arena = {};    // For the conversation's values. Whoever fills it resets it first.
  bool return_text = false;  // The answer holds the prompt.
};

// The one way from an EncodeRequest to its result: check it, render its conversation if it has
// one, lease an instance, encode.
// One task can run many requests in turn. One thread may use it at a time.
class EncodeTask {
 public:
  EncodeTask();
  ~EncodeTask();

  // The request and its texts must outlive the slices and the result. Throws InputError.
  // If there is much text, idle workers may encode up to `pieces_ahead` pieces of it.
  void start(const EncodeRequest& request, const Limits& limits, ScratchGuard guard = {},
             std::size_t pieces_ahead = 0);
  // Works until the slice is over, and returns whether the result is complete. Throws InputError.
  [[nodiscard]] bool run(Slice& slice);

  [[nodiscard]] const EncodedBatch& result() const noexcept { return encoder_.result(); }
  // The rendered conversation, or empty if there was none. It lasts as long as the result.
  [[nodiscard]] std::string_view prompt() const noexcept;
  // The request's arena is not counted.
  [[nodiscard]] std::size_t allocated_bytes() const noexcept;

 private:
  void start_encoder(const BatchInput& input);
  [[nodiscard]] bool render();
  [[nodiscard]] bool encode_alone(const StepResources& resources, const Slice& slice);
  [[nodiscard]] bool encode_spread(const StepResources& resources, Slice& slice);
  void count() const noexcept;

  const EncodeRequest* request_ = nullptr;
  EncodePlan plan_;
  ScratchGuard guard_;
  std::size_t pieces_ahead_ = 0;
  std::size_t max_inflight_bytes_ = 0;
  std::size_t text_bytes_ = 0;
  chat::PromptRenderer renderer_;
  BatchInput prompt_;
  bool needs_rendering_ = false;
  BatchEncoder encoder_;
  std::unique_ptr<SpreadEncoding> spread_;
};

// Whether the row is the first window of its text.
[[nodiscard]] inline bool starts_sample(const EncodedBatch& batch, std::size_t row) noexcept {
  return row == 0 || batch.rows()[row].sample != batch.rows()[row - 1].sample;
}

}  // namespace tokserve
