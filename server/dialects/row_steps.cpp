#include "server/dialects/row_steps.hpp"

#include "server/json/writer.hpp"

namespace tokserve {

Run part_of_run(const EncodedBatch& batch, Run run, std::size_t from, std::size_t to) noexcept {
  run.size = to - from;
  if (run.kind != Run::Kind::kText || from == 0) return run;
  run.begin += from;
  if (!batch.tokens().offsets.empty()) run.first_offset = batch.tokens().offsets[run.begin];
  return run;
}

void append_run_ids(Output& out, const EncodedBatch& batch, const Run& run) {
  if (run.kind != Run::Kind::kText) return append_copies(out, run.id, run.size);
  append_numbers(out, {batch.tokens().ids.data() + run.begin, run.size});
}

void append_copies(Output& out, std::uint32_t number, std::size_t count) {
  const std::size_t before = out.size();
  append_numbers(out, {&number, 1});
  repeat_last(out, out.size() - before, count);
}

AnswerSteps write_id_list(Output& out, RowView view) {
  out.push_back('[');
  const auto write_ids = [&](const Run& run) { append_run_ids(out, *view.batch, run); };
  co_yield write_runs(view, write_ids);
  close_list(out);
}

AnswerSteps write_id_list(Output& out, std::span<const TokenId> ids) {
  out.push_back('[');
  while (!ids.empty()) {
    const std::size_t size = std::min(ids.size(), AnswerSteps::kStepValues);
    append_numbers(out, ids.first(size));
    ids = ids.subspan(size);
    co_yield size;
  }
  close_list(out);
}

}  // namespace tokserve
