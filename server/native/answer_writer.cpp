#include "server/native/answer_writer.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "server/json/writer.hpp"
#include "server/native/run_part.hpp"
#include "tokenizers/unicode/utf8.hpp"

namespace tokserve {
namespace {

using Row = EncodedBatch::Row;

// So many bytes of a prompt count as one value.
constexpr std::size_t kPromptBytesPerValue = 4;

void put(Output* out, char mark) {
  if (out != nullptr) out->push_back(mark);
}

void fill(Output& out, std::string_view element, std::size_t count) {
  append(out, element);
  repeat_last(out, element.size(), count);
}

void fill(Output& out, std::optional<std::uint32_t> number, std::size_t count) {
  if (!number) return fill(out, "null,", count);
  const std::size_t before = out.size();
  append_numbers(out, {&*number, 1});
  repeat_last(out, out.size() - before, count);
}

void write_ids(Output& out, const RunPart& part) {
  if (part.is_text()) return append_numbers(out, part.of(part.batch.tokens().ids));
  fill(out, part.run.id, part.size);
}

void write_type_ids(Output& out, const RunPart& part) { fill(out, part.run.type_id, part.size); }

void write_attention_mask(Output& out, const RunPart& part) {
  fill(out, part.run.kind == Run::Kind::kPadding ? "0," : "1,", part.size);
}

void write_special_tokens_mask(Output& out, const RunPart& part) {
  fill(out, part.is_text() ? "0," : "1,", part.size);
}

void write_offsets(Output& out, const RunPart& part) {
  if (!part.is_text()) return fill(out, "[0,0],", part.size);
  std::span<const Offset> offsets = part.of(part.batch.tokens().offsets);
  if (part.from == 0) {
    append_offsets(out, {&part.run.first_offset, 1});
    offsets = offsets.subspan(1);
  }
  append_offsets(out, offsets);
}

void write_token_strings(Output& out, const RunPart& part) {
  const std::size_t first = part.run.begin + part.from;
  for (std::size_t index = first; index < first + part.size; ++index) {
    append_json_string(out, part.is_text() ? part.batch.token_string(index) : part.run.token);
    out.push_back(',');
  }
}

void write_word_ids(Output& out, const RunPart& part) {
  if (part.is_text()) return append_numbers(out, part.of(part.batch.tokens().word_ids));
  fill(out, "null,", part.size);
}

void write_sequence_ids(Output& out, const RunPart& part) {
  fill(out, part.run.sequence_id, part.size);
}

void write_length(Output& out, const EncodedBatch& batch, const Row& row) {
  append_number(out, batch.length(row));
}

void write_sample(Output& out, const EncodedBatch& /*batch*/, const Row& row) {
  append_number(out, row.sample);
}

void write_truncated(Output& out, const EncodedBatch& /*batch*/, const Row& row) {
  append(out, row.truncated ? "true" : "false");
}

}  // namespace

// One key of the answer. It has values for each token, or else one value for each row.
struct AnswerWriter::Column {
  std::string_view opening;
  std::optional<bool> RequestOptions::* option = nullptr;  // Null if the key is always there.
  std::size_t likely_bytes = 0;                            // Of a value and its comma.
  void (*write_part)(Output&, const RunPart&) = nullptr;
  void (*write_row)(Output&, const EncodedBatch&, const Row&) = nullptr;
  bool is_per_text = false;  // Later windows of a text are left out.

  [[nodiscard]] bool is_wanted(const EncodeRequest& request) const noexcept {
    return option == nullptr || request.options.*option == true;
  }

  // Whether there is a list around the rows, which a lone text may do without.
  [[nodiscard]] bool lists_rows(const EncodeRequest& request) const noexcept {
    if (request.is_batch || is_per_text) return request.is_batch;
    return write_row != nullptr || request.options.return_overflowing_tokens.value_or(false);
  }
};

void AnswerWriter::start(const EncodeRequest& request, const EncodedBatch& batch,
                         std::string_view prompt) noexcept {
  *this = {};
  prompt_ = prompt;
  request_ = &request;
  batch_ = &batch;
}

std::span<const AnswerWriter::Column> AnswerWriter::columns() noexcept {
  using Options = RequestOptions;
  static constexpr auto kColumns = std::to_array<Column>({
      {R"({"input_ids":)", nullptr, 6, write_ids},
      {R"(,"token_type_ids":)", &Options::return_token_type_ids, 2, write_type_ids},
      {R"(,"attention_mask":)", &Options::return_attention_mask, 2, write_attention_mask},
      {R"(,"special_tokens_mask":)", &Options::return_special_tokens_mask, 2,
       write_special_tokens_mask},
      {R"(,"offset_mapping":)", &Options::return_offsets_mapping, 20, write_offsets},
      {R"(,"tokens":)", &Options::return_tokens, 12, write_token_strings},
      {R"(,"word_ids":)", &Options::return_word_ids, 8, write_word_ids},
      {R"(,"sequence_ids":)", &Options::return_sequence_ids, 2, write_sequence_ids},
      {R"(,"length":)", &Options::return_length, 6, nullptr, write_length},
      {R"(,"overflow_to_sample_mapping":)", &Options::return_overflowing_tokens, 6, nullptr,
       write_sample},
      {R"(,"truncated":)", &Options::return_truncated, 6, nullptr, write_truncated, true},
  });
  return kColumns;
}

bool AnswerWriter::step(Output& out, std::size_t tokens) { return write(&out, tokens); }

bool AnswerWriter::skip_step() { return write(nullptr, kStepTokens); }

std::size_t AnswerWriter::least_bytes() const noexcept {
  const auto lists = std::ranges::count_if(columns(), [this](const Column& column) {
    return column.write_part != nullptr && column.is_wanted(*request_);
  });
  return 2 * batch_->total_length() * static_cast<std::size_t>(lists);
}

std::size_t AnswerWriter::likely_step_bytes() const noexcept {
  if (column_ == columns().size()) return kStepTokens * kPromptBytesPerValue;
  return kStepTokens * columns()[column_].likely_bytes;
}

bool AnswerWriter::write(Output* out, std::size_t budget) {
  for (; column_ < columns().size(); ++column_) {
    const Column& column = columns()[column_];
    if (column.is_wanted(*request_) && !write_column(column, out, budget)) return false;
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
  const bool lists_rows = column.lists_rows(*request_);
  if (!is_column_open_) {
    if (out != nullptr) append(*out, column.opening);
    if (lists_rows) put(out, '[');
    is_column_open_ = true;
    row_ = 0;
  }
  for (; row_ < batch_->rows().size(); ++row_) {
    if (budget == 0) return false;
    if (column.is_per_text && !starts_sample(*batch_, row_)) continue;
    if (row_ > 0 && token_ == 0) put(out, ',');
    if (column.write_row == nullptr) {
      if (!write_tokens_of_row(column, out, budget)) return false;
    } else if (out != nullptr) {
      column.write_row(*out, *batch_, batch_->rows()[row_]);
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
  for_each_part(*batch_, row, begin, end,
                [&](const RunPart& part) { column.write_part(*out, part); });
  if (!ends_row) return false;

  if (length > 0) out->pop_back();  // The last token's comma.
  out->push_back(']');
  return true;
}

}  // namespace tokserve
