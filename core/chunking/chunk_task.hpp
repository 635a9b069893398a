#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "config/settings.hpp"
#include "core/chunking/chunk_plan.hpp"
#include "core/chunking/chunked_texts.hpp"
#include "core/chunking/chunker.hpp"
#include "core/chunking/token_counter.hpp"
#include "core/task_context.hpp"

namespace tokserve::core {

// The one way from a ChunkRequest to its result. It runs many requests in turn, and keeps its
// memory between them.
class ChunkTask {
 public:
  // The result lasts until the next request. Throws InputError, or what the context throws.
  const ChunkedTexts& run(const ChunkRequest& request, const config::Limits& limits,
                          TaskContext& context);

  [[nodiscard]] const ChunkedTexts& result() const noexcept { return result_; }
  [[nodiscard]] std::size_t encoded_bytes() const noexcept { return chunker_.encoded_bytes(); }
  [[nodiscard]] std::size_t allocated_bytes() const noexcept;

 private:
  void chunk_text(std::size_t row);
  // `before` is the text's chunk before it, or empty.
  void add_chunk(std::string_view text, const Chunker::Chunk& chunk, ChunkedTexts::Chunk before);
  void update_path(std::string_view text);
  void check_output(const Chunker::Chunk& chunk, std::size_t repeated_bytes);

  const ChunkRequest* request_ = nullptr;
  ChunkPlan plan_;
  std::size_t max_output_tokens_ = 0;
  Chunker chunker_;
  TokenCounter id_counter_;

  std::size_t tokens_ = 0;
  std::size_t repeated_bytes_ = 0;
  ChunkedTexts result_;
  std::size_t title_bytes_ = 0;  // Of all the result's headings.

  // The latest chunk's headings, which are the last of the result's.
  struct Path {
    std::uint32_t heading = Outline::kNoHeading;
    std::uint32_t size = 0;
    std::size_t bytes = 0;
  };
  Path path_;
};

}  // namespace tokserve::core
