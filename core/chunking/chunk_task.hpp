#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/buffer.hpp"
#include "config/settings.hpp"
#include "core/chunking/chunk_plan.hpp"
#include "core/chunking/chunker.hpp"
#include "core/chunking/token_counter.hpp"
#include "core/runtime/slice.hpp"
#include "tokenizers/encoding/tokens.hpp"

namespace tokserve::core {

// The chunks of a request's texts, in order.
struct ChunkedTexts {
  struct Chunk {
    Offset bytes;
    Offset offset;  // The same, in the request's unit.
    std::uint32_t count;
  };

  Buffer<Chunk> chunks;
  Buffer<std::size_t> text_ends;  // For each text, the chunks up to and with it.
  Buffer<tokenizers::TokenId> ids;            // Of one chunk after another, if they were asked for.
};

// The way from a ChunkRequest to its result: check it, lease an instance, chunk.
// One task can run many requests in turn. One thread may use it at a time.
class ChunkTask {
 public:
  // The request and its texts must outlive the slices. Throws InputError.
  void start(const ChunkRequest& request, const config::Limits& limits, const tokenizers::ScratchGuard& guard = {});
  // Works until the slice is over, and returns whether the result is complete. Throws InputError.
  [[nodiscard]] bool run(Slice& slice);
  // Or it does all the work on this thread, with what the caller lends it. Throws InputError.
  void run_to_end(Instance& instance, tokenizers::WordCache& cache);

  [[nodiscard]] const ChunkedTexts& result() const noexcept { return result_; }
  [[nodiscard]] std::size_t encoded_bytes() const noexcept { return chunker_.encoded_bytes(); }
  [[nodiscard]] std::size_t allocated_bytes() const noexcept;

 private:
  [[nodiscard]] bool step(const tokenizers::StepResources& resources);
  void begin_text();
  [[nodiscard]] bool is_text_done() const noexcept;
  void add_chunk(const Chunker::Chunk& chunk);
  void check_output(const Chunker::Chunk& chunk, std::size_t overlap_bytes);
  void count() const noexcept;

  [[nodiscard]] std::size_t row() const noexcept { return result_.text_ends.size(); }

  const ChunkRequest* request_ = nullptr;
  ChunkPlan plan_;
  std::size_t max_output_tokens_ = 0;
  Chunker chunker_;
  TokenCounter id_counter_;

  bool has_room_ = false;
  bool is_in_text_ = false;
  std::size_t first_chunk_ = 0;  // Of the text.
  std::optional<Chunker::Chunk> found_;
  std::size_t tokens_ = 0;
  std::size_t repeated_bytes_ = 0;
  ChunkedTexts result_;
};

}  // namespace tokserve::core
