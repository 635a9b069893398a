#pragma once

#include <cstddef>

#include "core/encode_task.hpp"
#include "server/output.hpp"
#include "tokenizers/encoded_batch.hpp"

namespace tokserve {

// Writes the answer of POST /tokenize a step at a time. It never looks back at what an earlier
// step wrote, so the output may be sent and cleared between steps.
class AnswerWriter {
 public:
  static constexpr std::size_t kStepTokens = 4096;

  // Both must outlive the steps.
  void start(const EncodeRequest& request, const EncodedBatch& batch) noexcept;
  // Appends about `tokens` more values, and returns whether the answer is complete.
  [[nodiscard]] bool step(Output& out, std::size_t tokens = kStepTokens);

 private:
  struct Column;

  [[nodiscard]] bool write_column(const Column& column, Output& out, std::size_t& budget);
  [[nodiscard]] bool write_tokens_of_row(const Column& column, Output& out, std::size_t& budget);

  const EncodeRequest* request_ = nullptr;
  const EncodedBatch* batch_ = nullptr;

  // What to write next.
  std::size_t column_ = 0;
  std::size_t row_ = 0;
  std::size_t token_ = 0;
  bool is_column_open_ = false;
};

}  // namespace tokserve
