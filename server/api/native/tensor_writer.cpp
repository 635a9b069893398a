#include "server/api/native/tensor_writer.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string>

#include "base/errors.hpp"
#include "base/json_writer.hpp"
#include "core/json/column_layout.hpp"

namespace tokserve {
namespace {

constexpr std::size_t integer_bytes_of(const Column& column) noexcept {
  return column.type == Column::Type::kInt32 || column.type == Column::Type::kOffsets ? 4 : 1;
}

std::string_view dtype_of(const Column& column) noexcept {
  if (column.type == Column::Type::kBoolean) return "BOOL";
  if (column.type == Column::Type::kMask) return "U8";
  return column.type == Column::Type::kInt8 ? "I8" : "I32";
}

std::size_t count_values(const Column& column, const EncodedBatch& batch) noexcept {
  if (column.per == Column::Per::kToken) return batch.total_length();
  if (column.per == Column::Per::kRow || batch.rows().empty()) return batch.rows().size();
  return batch.rows().back().sample + std::size_t{1};
}

// The format allows no gaps, so the wide ones come first, where they are aligned.
constexpr auto kTensorOrder = [] {
  std::array<std::size_t, kColumns.size()> order{};
  std::size_t placed = 0;
  for (const std::size_t bytes : {4U, 1U}) {
    for (std::size_t index = 0; index < kColumns.size(); ++index) {
      if (integer_bytes_of(kColumns[index]) == bytes) order[placed++] = index;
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

void TensorWriter::check(const EncodeRequest& request) {
  if (request.options.return_tokens == true) refuse_strings("return_tokens");
  if (request.return_text) refuse_strings("return_text");
}

void TensorWriter::start(const EncodeRequest& request, const EncodedBatch& batch) noexcept {
  *this = {};
  request_ = &request;
  batch_ = &batch;
}

bool TensorWriter::step(Output& out, std::size_t values) {
  if (!has_header_) write_header(out);
  has_header_ = true;
  for (; tensor_ < kTensorOrder.size(); ++tensor_) {
    const Column& column = kColumns[kTensorOrder[tensor_]];
    if (is_wanted(column) && !write_tensor(column, out, values)) return false;
  }
  return true;
}

// The rows lie one after another, so only their lengths tell them apart.
bool TensorWriter::is_wanted(const Column& column) const noexcept {
  if (column.type == Column::Type::kString) return false;
  return column.is_wanted(request_->options) || column.option == &RequestOptions::return_length;
}

// Its length in 8 bytes, then JSON that says where each tensor lies in what follows.
void TensorWriter::write_header(Output& out) const {
  const std::size_t length_at = out.size();
  out.resize(length_at + sizeof(std::uint64_t));
  std::size_t data_bytes = 0;
  for (const std::size_t index : kTensorOrder) {
    const Column& column = kColumns[index];
    if (!is_wanted(column)) continue;
    const std::size_t values = count_values(column, *batch_);
    const bool has_pairs = column.type == Column::Type::kOffsets;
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

bool TensorWriter::write_tensor(const Column& column, Output& out, std::size_t& budget) {
  const std::size_t integer_bytes = integer_bytes_of(column);
  for (; row_ < batch_->rows().size(); ++row_) {
    if (budget == 0) return false;
    const EncodedBatch::Row& row = batch_->rows()[row_];
    if (column.per == Column::Per::kToken) {
      const std::size_t length = batch_->length(row);
      const std::size_t end = token_ + std::min(length - token_, budget);
      for_each_run_between(*batch_, row, token_, end, [&](const Run& run) {
        append_run_as_integers(out, column, *batch_, run, integer_bytes);
      });
      budget -= end - token_;
      token_ = end;
      if (end < length) return false;
      token_ = 0;
    } else if (column.per == Column::Per::kRow || starts_sample(*batch_, row_)) {
      const std::size_t value = column.of_row(*batch_, row);
      append(out, bytes_of(&value, 1).substr(0, integer_bytes));
    }
    if (budget > 0) --budget;  // An empty row takes time too.
  }
  row_ = 0;
  return true;
}

}  // namespace tokserve
