#include "server/api/native/tensor_writer.hpp"

#include <array>
#include <cstdint>
#include <cstring>
#include <string>

#include "base/errors.hpp"
#include "base/json_writer.hpp"
#include "core/json/column_layout.hpp"
#include "server/api/answer_stream.hpp"

namespace tokserve::api {
namespace {

constexpr std::size_t integer_bytes_of(const core::Column& column) noexcept {
  return column.type == core::Column::Type::kInt32 || column.type == core::Column::Type::kOffsets
             ? 4
             : 1;
}

std::string_view dtype_of(const core::Column& column) noexcept {
  if (column.type == core::Column::Type::kBoolean) return "BOOL";
  if (column.type == core::Column::Type::kMask) return "U8";
  return column.type == core::Column::Type::kInt8 ? "I8" : "I32";
}

std::size_t count_values(const core::Column& column,
                         const tokenizers::EncodedBatch& batch) noexcept {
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
  throw InputError(field + " cannot be set when the answer is " + std::string(kTensorsMediaType) +
                       ", which holds no strings",
                   field);
}

// The rows lie one after another, so only their lengths tell them apart.
bool is_in_file(const core::Column& column, const core::RequestOptions& options) noexcept {
  if (column.type == core::Column::Type::kString) return false;
  return column.is_wanted(options) || column.option == &core::RequestOptions::return_length;
}

// Its length in 8 bytes, then JSON that says where each tensor lies in what follows.
void write_header(const core::RequestOptions& options, const tokenizers::EncodedBatch& batch,
                  Output& out) {
  const std::size_t length_at = out.size();
  out.resize(length_at + sizeof(std::uint64_t));
  std::size_t data_bytes = 0;
  for (const std::size_t index : kTensorOrder) {
    const core::Column& column = core::kColumns[index];
    if (!is_in_file(column, options)) continue;
    const std::size_t values = count_values(column, batch);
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

void write_column(const core::Column& column, const tokenizers::EncodedBatch& batch,
                  AnswerStream& out) {
  const std::size_t integer_bytes = integer_bytes_of(column);
  for (std::size_t row = 0; row < batch.rows().size(); ++row) {
    if (column.per == core::Column::Per::kToken) {
      out.for_each_run(RowView(batch, row), [&](const tokenizers::Run& run) {
        core::append_run_as_integers(out.bytes(), column, batch, run, integer_bytes);
      });
    } else if (column.per == core::Column::Per::kRow || core::starts_sample(batch, row)) {
      const std::size_t value = column.of_row(batch, batch.rows()[row]);
      out.text(core::bytes_of(&value, 1).substr(0, integer_bytes));
    }
    out.wrote(0);
  }
}

}  // namespace

void check_fits_tensors(const core::EncodeRequest& request) {
  if (request.options.return_tokens == true) refuse_strings("return_tokens");
  if (request.return_text) refuse_strings("return_text");
}

void write_tensors(Call& call, const core::RequestOptions& options,
                   const tokenizers::EncodedBatch& batch) {
  call.response().content_type = kTensorsMediaType;
  AnswerStream out(call);
  write_header(options, batch, out.bytes());
  for (const std::size_t index : kTensorOrder) {
    if (is_in_file(core::kColumns[index], options)) write_column(core::kColumns[index], batch, out);
  }
}

}  // namespace tokserve::api
