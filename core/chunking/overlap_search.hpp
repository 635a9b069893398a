#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "core/chunking/chunk_plan.hpp"
#include "core/chunking/fit_search.hpp"
#include "core/chunking/text_breaks.hpp"
#include "core/chunking/token_counter.hpp"

namespace tokserve::core {

// Finds how much of a chunk the next one repeats: whole blocks or sentences if any fit, else lines
// or words, else characters. It is never the whole chunk, and never whitespace alone.
class OverlapSearch {
 public:
  // By how many tokens the next chunk would be too long if it began at a place.
  using Excess = std::function<std::size_t(std::size_t begin)>;

  // All must outlive the use.
  void start(Model& model, const ChunkPlan& plan, TextBreaks& breaks, TaskContext& context);
  void begin_text() noexcept { search_.reset(); }

  // Where the overlap with the chunk from `begin` to `end` begins, or `end`. It may pause.
  [[nodiscard]] std::size_t find(std::size_t begin, std::size_t end, const Excess& excess = {});

  [[nodiscard]] std::size_t encoded_bytes() const noexcept { return counter_.encoded_bytes(); }
  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    return counter_.allocated_bytes() + starts_.capacity() * sizeof(std::uint32_t);
  }

 private:
  struct Overlap {
    std::size_t begin = 0;
    std::size_t tokens = 0;
  };

  [[nodiscard]] bool reach_over_pieces(std::size_t content_end, bool enters_whole_blocks,
                                       const Excess& excess);
  [[nodiscard]] bool repeats_something() const noexcept;
  void list_starts(BreakKind kind, std::size_t high);
  void drop_starts_in_whole_blocks();
  void reach_back(const Excess& excess);

  const ChunkPlan* plan_ = nullptr;
  TextBreaks* breaks_ = nullptr;
  TokenCounter counter_;  // Without the prefix and special tokens.
  FitSearch search_;

  std::size_t begin_ = 0;  // Of the chunk before.
  std::size_t end_ = 0;
  std::vector<std::uint32_t> starts_;  // The places of one kind where an overlap may begin.
  Overlap overlap_;                    // The longest that has fitted so far.
};

}  // namespace tokserve::core
