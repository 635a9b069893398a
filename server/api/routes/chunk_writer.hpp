#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/output.hpp"
#include "core/chunking/chunk_task.hpp"

namespace tokserve::api {

// Writes the answer of POST /chunk in short steps, however long a chunk is.
class ChunkWriter {
 public:
  // Both must outlive the steps.
  void start(const core::ChunkRequest& request, const core::ChunkedTexts& result) noexcept;
  // Appends a little more, and returns whether the answer is complete.
  [[nodiscard]] bool step(Output& out);
  [[nodiscard]] std::size_t likely_bytes() const noexcept;  // Of the whole answer.

 private:
  enum class Part : std::uint8_t { kOpening, kBetweenChunks, kText, kIds };

  [[nodiscard]] bool write_between_chunks(Output& out);
  void write_text(Output& out);
  void write_ids(Output& out);

  const core::ChunkRequest* request_ = nullptr;
  const core::ChunkedTexts* result_ = nullptr;

  Part part_ = Part::kOpening;
  std::size_t row_ = 0;
  std::size_t next_chunk_ = 0;
  std::size_t next_id_ = 0;
  std::string_view unwritten_text_;
  std::span<const tokenizers::TokenId> unwritten_ids_;
};

}  // namespace tokserve::api
