#include "server/api/dialects/row_steps.hpp"

#include "base/json_writer.hpp"
#include "core/json/column_layout.hpp"

namespace tokserve::api {

AnswerSteps write_id_list(Output& out, RowView view) {
  out.push_back('[');
  const auto write_ids = [&](const tokenizers::Run& run) {
    core::append_run_numbers(out, core::columns::input_ids(*view.batch, run), run.size);
  };
  co_yield write_runs(view, write_ids);
  close_list(out);
}

AnswerSteps write_id_list(Output& out, std::span<const tokenizers::TokenId> ids) {
  out.push_back('[');
  while (!ids.empty()) {
    const std::size_t size = std::min(ids.size(), AnswerSteps::kStepValues);
    append_numbers(out, ids.first(size));
    ids = ids.subspan(size);
    co_yield size;
  }
  close_list(out);
}

}  // namespace tokserve::api
