#include "server/api/answer_stream.hpp"

#include "core/json/column_layout.hpp"
#include "tokenizers/kernels/table.hpp"

namespace tokserve::api {

void AnswerStream::string(std::string_view text) {
  out_.push_back('"');
  escaped(text);
  out_.push_back('"');
}

void AnswerStream::escaped(std::string_view text) {
  constexpr std::size_t kBytesPerValue = 16;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, kStepValues * kBytesPerValue);
    append_json_escaped(out_, part);
    text.remove_prefix(part.size());
    wrote(part.size() / kBytesPerValue);
  }
}

void AnswerStream::id_list(std::span<const tokenizers::TokenId> ids) {
  out_.push_back('[');
  while (!ids.empty()) {
    const std::size_t size = std::min(ids.size(), kStepValues);
    call_.settings().kernel->append_numbers(out_, ids.first(size));
    ids = ids.subspan(size);
    wrote(size);
  }
  close_list();
}

void AnswerStream::id_list(RowView view) {
  out_.push_back('[');
  for_each_run(view, [&](const tokenizers::Run& run) {
    core::append_run_numbers(out_, core::columns::input_ids(*view.batch, run), run.size,
                             view.batch->kernel());
  });
  close_list();
}

void AnswerStream::close_list() {
  if (!out_.empty() && out_.back() == ',') out_.pop_back();
  out_.push_back(']');
}

std::size_t AnswerStream::measure(Call& call, const std::function<void(AnswerStream&)>& write) {
  Output scratch;
  AnswerStream stream(call, scratch);
  write(stream);
  return stream.dropped_bytes_ + scratch.size();
}

void AnswerStream::end_step() {
  values_ = 0;
  // close_list() cannot take back a comma that has been sent.
  const bool holds_comma = !out_.empty() && out_.back() == ',';
  if (holds_comma) out_.pop_back();
  if (&out_ != &call_.response().body) {
    dropped_bytes_ += out_.size();
    out_.clear();
  }
  call_.answer_checkpoint();
  if (holds_comma) out_.push_back(',');
}

}  // namespace tokserve::api
