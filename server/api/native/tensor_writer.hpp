#pragma once

#include <cstddef>
#include <string_view>

#include "base/output.hpp"
#include "core/columns.hpp"
#include "core/encode_task.hpp"
#include "tokenizers/batch/encoded_batch.hpp"

namespace tokserve::api {

// Writes the answer of POST /tokenize as a safetensors file, a step at a time. As with
// AnswerWriter, the output may be sent and cleared between steps.
class TensorWriter {
 public:
  static constexpr std::string_view kMediaType = "application/x-safetensors";
  static constexpr std::size_t kStepValues = 65536;

  // Throws InputError if the request asks for strings, which a tensor cannot hold.
  static void check(const core::EncodeRequest& request);

  // Both must outlive the steps.
  void start(const core::EncodeRequest& request, const tokenizers::EncodedBatch& batch) noexcept;
  // Appends about `values` more, and returns whether the answer is complete.
  [[nodiscard]] bool step(Output& out, std::size_t values = kStepValues);

 private:
  [[nodiscard]] bool is_wanted(const core::Column& column) const noexcept;
  void write_header(Output& out) const;
  [[nodiscard]] bool write_tensor(const core::Column& column, Output& out, std::size_t& budget);

  const core::EncodeRequest* request_ = nullptr;
  const tokenizers::EncodedBatch* batch_ = nullptr;

  // What to write next.
  bool has_header_ = false;
  std::size_t tensor_ = 0;
  std::size_t row_ = 0;
  std::size_t token_ = 0;
};

}  // namespace tokserve::api
