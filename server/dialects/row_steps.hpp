#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "server/dialects/answer_steps.hpp"
#include "server/output.hpp"
#include "tokenizers/encoded_batch.hpp"

// Walks the tokens of encoded rows in steps, for the answers of the dialects.
namespace tokserve {

// The tokens [begin, end) of a row, special ones and padding included.
struct RowView {
  RowView(const EncodedBatch& of, std::size_t index) noexcept
      : batch(&of), row(&of.rows()[index]), end(of.length(*row)) {}

  const EncodedBatch* batch;
  const EncodedBatch::Row* row;
  std::size_t begin = 0;
  std::size_t end;
};

// The tokens [from, to) of a run.
[[nodiscard]] Run part_of_run(const EncodedBatch& batch, Run run, std::size_t from,
                              std::size_t to) noexcept;

// Calls write(const Run&) for the runs of the view, cut to the size of a step. `weight` is
// the most values that the writing of one token is worth.
template <typename Write>
AnswerSteps write_runs(RowView view, Write write, std::size_t weight = 1) {
  const std::size_t step_tokens = std::max<std::size_t>(AnswerSteps::kStepValues / weight, 1);
  while (view.begin < view.end) {
    const std::size_t end = std::min(view.end, view.begin + step_tokens);
    std::size_t start = 0;
    view.batch->for_each_run(*view.row, [&](const Run& run) {
      const std::size_t from = std::max(view.begin, start);
      const std::size_t to = std::min(end, start + run.size);
      if (from < to) write(part_of_run(*view.batch, run, from - start, to - start));
      start += run.size;
    });
    const std::size_t values = (end - view.begin) * weight;
    view.begin = end;
    co_yield values;
  }
}

[[nodiscard]] inline TokenId id_in_run(const EncodedBatch& batch, const Run& run,
                                       std::size_t index) noexcept {
  return run.kind == Run::Kind::kText ? batch.tokens().ids[run.begin + index] : run.id;
}

// It needs offsets to have been asked for.
[[nodiscard]] inline Offset offset_in_run(const EncodedBatch& batch, const Run& run,
                                          std::size_t index) noexcept {
  if (run.kind != Run::Kind::kText) return {0, 0};
  return index == 0 ? run.first_offset : batch.tokens().offsets[run.begin + index];
}

// These append elements of a list, each followed by a comma.
void append_run_ids(Output& out, const EncodedBatch& batch, const Run& run);
void append_copies(Output& out, std::uint32_t number, std::size_t count);

// Appends the ids as a JSON list.
AnswerSteps write_id_list(Output& out, RowView view);
AnswerSteps write_id_list(Output& out, std::span<const TokenId> ids);

}  // namespace tokserve
