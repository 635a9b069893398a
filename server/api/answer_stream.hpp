#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "base/json_writer.hpp"
#include "base/output.hpp"
#include "core/columns.hpp"
#include "server/api/call.hpp"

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

// Writes an answer of any length by plain loops. Now and then it lets the call pause, and a full
// part be sent. No error can follow a part, so check the request before writing.
class AnswerStream {
 public:
  static constexpr std::size_t kStepValues = 4096;

  explicit AnswerStream(Call& call) noexcept : call_(call), out_(call.response().body) {}

  // For what is short. Whoever writes here in a loop must call wrote().
  [[nodiscard]] Output& bytes() noexcept { return out_; }
  void text(std::string_view text) { append(out_, text); }
  void number(std::uint64_t number) { append_number(out_, number); }
  // Says about how many values have been written since it was last called. It may pause.
  void wrote(std::size_t values) {
    values_ += 1 + values;  // An empty row takes time too.
    if (values_ >= kStepValues) end_step();
  }

  // Valid UTF-8 as a JSON string: in quotes, or only what goes between them.
  void string(std::string_view text);
  void escaped(std::string_view text);
  // As JSON lists.
  void id_list(std::span<const tokenizers::TokenId> ids);
  void id_list(RowView view);
  // Ends a list whose elements were each written with a comma after them.
  void close_list();

  // Calls write(const Run&) for the runs of the view, cut to the size of a step. `weight` is the
  // most values that the writing of one token is worth.
  void for_each_run(RowView view, const auto& write, std::size_t weight = 1) {
    const std::size_t step_tokens = std::max<std::size_t>(kStepValues / weight, 1);
    for (std::size_t end = 0; view.begin < view.end; view.begin = end) {
      end = std::min(view.end, view.begin + step_tokens);
      view.batch->for_each_run_between(*view.row, view.begin, end, write);
      wrote((end - view.begin) * weight);
    }
  }

  // How many bytes write() makes, without keeping or sending them.
  [[nodiscard]] static std::size_t measure(Call& call,
                                           const std::function<void(AnswerStream&)>& write);

 private:
  AnswerStream(Call& call, Output& scratch) noexcept : call_(call), out_(scratch) {}

  void end_step();

  Call& call_;
  Output& out_;
  std::size_t values_ = 0;
  std::size_t dropped_bytes_ = 0;  // By measure().
};

}  // namespace tokserve::api
