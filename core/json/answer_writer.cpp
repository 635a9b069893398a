#include "core/json/answer_writer.hpp"

#include <algorithm>
#include <string_view>

#include "base/json_writer.hpp"
#include "base/utf8.hpp"
#include "core/json/column_layout.hpp"

namespace tokserve::core {
namespace {

using Row = tokenizers::EncodedBatch::Row;

// So many bytes of a prompt count as one value.
constexpr std::size_t kPromptBytesPerValue = 4;

void put(Output* out, char mark) {
  if (out != nullptr) out->push_back(mark);
}

void append_column_key(Output& out, const Column& column) {
  char* end = out.room(column.name.size() + 4);
  *end++ = &column == kColumns.data() ? '{' : ',';
  *end++ = '"';
  end = std::ranges::copy(column.name, end).out;
  *end++ = '"';
  *end++ = ':';
  out.set_end(end);
}

void append_row_value(Output& out, const Column& column, std::size_t value) {
  if (column.type != Column::Type::kBoolean) return append_number(out, value);
  append(out, value != 0 ? "true" : "false");
}

// Whether there is a list around the rows, which a lone text may do without.
bool has_list_of_rows(const Column& column, const EncodeRequest& request) noexcept {
  if (request.is_batch || column.per == Column::Per::kText) return request.is_batch;
  return column.per == Column::Per::kRow || request.options.return_overflowing_tokens == true;
}

}  // namespace

void AnswerWriter::start(const EncodeRequest& request, const tokenizers::EncodedBatch& batch,
                         std::string_view prompt) noexcept {
  *this = {};
  prompt_ = prompt;
  request_ = &request;
  batch_ = &batch;
}

bool AnswerWriter::step(Output& out, std::size_t tokens) { return write(&out, tokens); }

bool AnswerWriter::skip_step() { return write(nullptr, kStepTokens); }

std::size_t AnswerWriter::least_bytes() const noexcept {
  const auto lists = std::ranges::count_if(kColumns, [this](const Column& column) {
    return column.per == Column::Per::kToken && column.is_wanted(request_->options);
  });
  return 2 * batch_->total_length() * static_cast<std::size_t>(lists);
}

std::size_t AnswerWriter::likely_step_bytes() const noexcept {
  if (column_ == kColumns.size()) return kStepTokens * kPromptBytesPerValue;
  return kStepTokens * kColumns[column_].likely_bytes;
}

bool AnswerWriter::write(Output* out, std::size_t budget) {
  for (; column_ < kColumns.size(); ++column_) {
    const Column& column = kColumns[column_];
    if (column.is_wanted(request_->options) && !write_column(column, out, budget)) return false;
  }
  if (request_->return_text && !write_prompt(out, budget)) return false;
  put(out, '}');
  return true;
}

bool AnswerWriter::write_prompt(Output* out, std::size_t budget) {
  if (!is_column_open_ && out != nullptr) append(*out, R"(,"text":")");
  is_column_open_ = true;
  std::size_t size =
      std::min(prompt_.size(), std::min(budget, prompt_.size()) * kPromptBytesPerValue);
  while (size < prompt_.size() && utf8::is_continuation(prompt_[size])) ++size;
  if (out != nullptr) append_json_escaped(*out, prompt_.substr(0, size));
  prompt_.remove_prefix(size);
  if (!prompt_.empty()) return false;
  put(out, '"');
  return true;
}

bool AnswerWriter::write_column(const Column& column, Output* out, std::size_t& budget) {
  const bool lists_rows = has_list_of_rows(column, *request_);
  if (!is_column_open_) {
    if (out != nullptr) append_column_key(*out, column);
    if (lists_rows) put(out, '[');
    is_column_open_ = true;
    row_ = 0;
  }
  for (; row_ < batch_->rows().size(); ++row_) {
    if (budget == 0) return false;
    if (column.per == Column::Per::kText && !starts_sample(*batch_, row_)) continue;
    if (row_ > 0 && token_ == 0) put(out, ',');
    if (column.per == Column::Per::kToken) {
      if (!write_tokens_of_row(column, out, budget)) return false;
    } else if (out != nullptr) {
      append_row_value(*out, column, column.of_row(*batch_, batch_->rows()[row_]));
    }
    if (budget > 0) --budget;  // An empty row takes time too.
  }
  if (lists_rows) put(out, ']');
  is_column_open_ = false;
  return true;
}

bool AnswerWriter::write_tokens_of_row(const Column& column, Output* out, std::size_t& budget) {
  const Row& row = batch_->rows()[row_];
  const std::size_t length = batch_->length(row);
  const std::size_t begin = token_;
  const std::size_t end = begin + std::min(length - begin, budget);
  const bool ends_row = end == length;
  budget -= end - begin;
  token_ = ends_row ? 0 : end;
  if (out == nullptr) return ends_row;

  if (begin == 0) out->push_back('[');
  batch_->for_each_run_between(row, begin, end, [&](const tokenizers::Run& run) {
    append_run_as_json(*out, column, *batch_, run);
  });
  if (!ends_row) return false;

  if (length > 0) out->pop_back();  // The last token's comma.
  out->push_back(']');
  return true;
}

}  // namespace tokserve::core
