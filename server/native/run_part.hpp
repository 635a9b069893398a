#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "tokenizers/encoded_batch.hpp"

namespace tokserve {

// The tokens [from, from + size) of a run.
struct RunPart {
  const EncodedBatch& batch;
  const Run& run;
  std::size_t from;
  std::size_t size;

  [[nodiscard]] bool is_text() const noexcept { return run.kind == Run::Kind::kText; }

  template <typename T>
  [[nodiscard]] std::span<const T> of(const Buffer<T>& values) const noexcept {
    return {values.data() + run.begin + from, size};
  }
};

// Calls visit(const RunPart&) for the parts that make up the tokens [begin, end) of a row.
template <typename Visit>
void for_each_part(const EncodedBatch& batch, const EncodedBatch::Row& row, std::size_t begin,
                   std::size_t end, Visit visit) {
  std::size_t run_begin = 0;
  batch.for_each_run(row, [&](const Run& run) {
    const std::size_t from = std::max(begin, run_begin);
    const std::size_t to = std::min(end, run_begin + run.size);
    if (from < to) visit(RunPart{batch, run, from - run_begin, to - from});
    run_begin += run.size;
  });
}

}  // namespace tokserve
