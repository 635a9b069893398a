#pragma once

#include <cstddef>
#include <string_view>

#include "base/output.hpp"
#include "core/columns.hpp"
#include "core/encode_task.hpp"
#include "tokenizers/batch/encoded_batch.hpp"

namespace tokserve::core {

// Writes the answer of POST /tokenize a step at a time. It never looks back at what an earlier
// step wrote, so the output may be sent and cleared between steps.
class AnswerWriter {
 public:
  static constexpr std::size_t kStepTokens = 4096;

  // All must outlive the steps. `prompt` is what the request's conversation was rendered as.
  void start(const EncodeRequest& request, const tokenizers::EncodedBatch& batch,
             std::string_view prompt = {}) noexcept;
  // Appends about `tokens` more values, and returns whether the answer is complete.
  [[nodiscard]] bool step(Output& out, std::size_t tokens = kStepTokens);
  // Moves on as step() does by default, in a fraction of the time. A copy that was made before
  // can write what this skips.
  [[nodiscard]] bool skip_step();

  [[nodiscard]] std::size_t least_bytes() const noexcept;  // Of the whole answer.
  [[nodiscard]] std::size_t likely_step_bytes() const noexcept;

 private:
  // Without `out`, these only move on.
  [[nodiscard]] bool write(Output* out, std::size_t budget);
  [[nodiscard]] bool write_prompt(Output* out, std::size_t budget);
  [[nodiscard]] bool write_column(const Column& column, Output* out, std::size_t& budget);
  [[nodiscard]] bool write_tokens_of_row(const Column& column, Output* out, std::size_t& budget);

  const EncodeRequest* request_ = nullptr;
  const tokenizers::EncodedBatch* batch_ = nullptr;

  // What to write next.
  std::size_t column_ = 0;
  std::size_t row_ = 0;
  std::size_t token_ = 0;
  std::string_view prompt_;  // What is left of it.
  bool is_column_open_ = false;
};

}  // namespace tokserve::core
