#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "base/output.hpp"
#include "core/columns.hpp"
#include "server/api/dialects/answer_steps.hpp"
#include "tokenizers/batch/encoded_batch.hpp"

// Walks the tokens of encoded rows in steps, for the answers of the dialects.
namespace tokserve::api {

// The tokens [begin, end) of a row, special ones and padding included.
struct RowView {
  RowView(const tokenizers::EncodedBatch& of, std::size_t index) noexcept
      : batch(&of), row(&of.rows()[index]), end(of.length(*row)) {}

  const tokenizers::EncodedBatch* batch;
  const tokenizers::EncodedBatch::Row* row;
  std::size_t begin = 0;
  std::size_t end;
};

// Calls write(const Run&) for the runs of the view, cut to the size of a step. `weight` is
// the most values that the writing of one token is worth.
template <typename Write>
AnswerSteps write_runs(RowView view, Write write, std::size_t weight = 1) {
  const std::size_t step_tokens = std::max<std::size_t>(AnswerSteps::kStepValues / weight, 1);
  while (view.begin < view.end) {
    const std::size_t end = std::min(view.end, view.begin + step_tokens);
    core::for_each_run_between(*view.batch, *view.row, view.begin, end, write);
    const std::size_t values = (end - view.begin) * weight;
    view.begin = end;
    co_yield values;
  }
}

// Appends the ids as a JSON list.
AnswerSteps write_id_list(Output& out, RowView view);
AnswerSteps write_id_list(Output& out, std::span<const tokenizers::TokenId> ids);

}  // namespace tokserve::api
