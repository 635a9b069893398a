#include "server/api/native/tensor_writer.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string>

#include "base/errors.hpp"
#include "base/json_writer.hpp"
#include "core/json/column_layout.hpp"

namespace tokserve::api {
namespace {

constexpr std::size_t integer_bytes_of(const core::Column& column) noexcept {
  return column.type == core::Column::Type::kInt32 || column.type == core::Column::Type::kOffsets ? 4 : 1;
}

std::string_view dtype_of(const core::Column& column) noexcept {
  if (column.type == core::Column::Type::kBoolean) return "BOOL";
  if (column.type == core::Column::Type::kMask) return "U8";
  return column.type == core::Column::Type::kInt8 ? "I8" : "I32";
}

std::size_t count_values(const core::Column& column, const tokenizers::EncodedBatch& batch) noexcept {
  if (column.per == core::Column::Per::kToken) return batch.total_length();
  if (column.per == core::Column::Per::kRow || batch.rows().empty()) return batch.rows().size();
  return batch.rows().back().sample + std::size_t{1};
}

// The format allows no gaps, so the wide ones come first, where they are aligned.
constexpr auto kTensorOrder = [] {
  std::array<std::size_t, core::kColumns.size()> order{};
  std::size_t placed = 0;
  for (const std::size_t bytes : {4U, 1U}) {
    for (std::size_t index = 0; index < core::kColumns.size(); ++index) {
      if (integer_bytes_of(core::kColumns[index]) == bytes) order[placed++] = index;
    }
  }
  return order;
}();

[[noreturn]] void refuse_strings(const std::string& field) {
  throw InputError(field + " cannot be set when the answer is " +
                       std::string(TensorWriter::kMediaType) + ", which holds no strings",
                   field);
}

}  // namespace

void TensorWriter::check(const core::EncodeRequest& request) {
  if (request.options.return_tokens == true) refuse_strings("return_tokens");
  if (request.return_text) refuse_strings("return_text");
}

void TensorWriter::start(const core::EncodeRequest& request, const tokenizers::EncodedBatch& batch) noexcept {
  *this = {};
  request_ = &request;
  batch_ = &batch;
}

bool TensorWriter::step(Output& out, std::size_t values) {
  if (!has_header_) write_header(out);
  has_header_ = true;
  for (; tensor_ < kTensorOrder.size(); ++tensor_) {
    const core::Column& column = core::kColumns[kTensorOrder[tensor_]];
    if (is_wanted(column) && !write_tensor(column, out, values)) return false;
  }
  return true;
}

// The rows lie one after another, so only their lengths tell them apart.
bool TensorWriter::is_wanted(const core::Column& column) const noexcept {
  if (column.type == core::Column::Type::kString) return false;
  return column.is_wanted(request_->options) || column.option == &core::RequestOptions::return_length;
}

// Its length in 8 bytes, then JSON that says where each tensor lies in what follows.
void TensorWriter::write_header(Output& out) const {
  const std::size_t length_at = out.size();
  out.resize(length_at + sizeof(std::uint64_t));
  std::size_t data_bytes = 0;
  for (const std::size_t index : kTensorOrder) {
    const core::Column& column = core::kColumns[index];
    if (!is_wanted(column)) continue;
    const std::size_t values = count_values(column, *batch_);
    const bool has_pairs = column.type == core::Column::Type::kOffsets;
    append(out, index == kTensorOrder.front() ? R"({")" : R"(,")");
    append(out, column.name);
    append(out, R"(":{"dtype":")");
    append(out, dtype_of(column));
    append(out, R"(","shape":[)");
    append_number(out, values);
    if (has_pairs) append(out, ",2");
    append(out, R"(],"data_offsets":[)");
    append_number(out, data_bytes);
    out.push_back(',');
    data_bytes += values * integer_bytes_of(column) * (has_pairs ? 2 : 1);
    append_number(out, data_bytes);
    append(out, "]}");
  }
  out.push_back('}');
  while ((out.size() - length_at) % sizeof(std::uint64_t) != 0) out.push_back(' ');

  const std::uint64_t length = out.size() - length_at - sizeof(std::uint64_t);
  std::memcpy(out.data() + length_at, &length, sizeof length);
}

bool TensorWriter::write_tensor(const core::Column& column, Output& out, std::size_t& budget) {
  const std::size_t integer_bytes = integer_bytes_of(column);
  for (; row_ < batch_->rows().size(); ++row_) {
    if (budget == 0) return false;
    const tokenizers::EncodedBatch::Row& row = batch_->rows()[row_];
    if (column.per == core::Column::Per::kToken) {
      const std::size_t length = batch_->length(row);
      const std::size_t end = token_ + std::min(length - token_, budget);
      core::for_each_run_between(*batch_, row, token_, end, [&](const tokenizers::Run& run) {
        core::append_run_as_integers(out, column, *batch_, run, integer_bytes);
      });
      budget -= end - token_;
      token_ = end;
      if (end < length) return false;
      token_ = 0;
    } else if (column.per == core::Column::Per::kRow || core::starts_sample(*batch_, row_)) {
      const std::size_t value = column.of_row(*batch_, row);
      append(out, core::bytes_of(&value, 1).substr(0, integer_bytes));
    }
    if (budget > 0) --budget;  // An empty row takes time too.
  }
  row_ = 0;
  return true;
}

}  // namespace tokserve::api
