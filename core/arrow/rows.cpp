#include "core/arrow/rows.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/process.hpp"
#include "base/sizes.hpp"
#include "core/arrow/token_lists.hpp"
#include "core/json/column_layout.hpp"

namespace tokserve::core {
namespace {

// Of a column. Only a row that is nearly too long by itself can then overflow an offset.
constexpr std::size_t kFullBatchBytes = 64 * kMiB;

}  // namespace

ArrowRows::ArrowRows(const Layout& layout) : has_errors_(layout.has_errors) {
  for (const Column* column : layout.columns) columns_.push_back({column, {}});
}

void ArrowRows::expect(std::size_t tokens) {
  if (!lengths_.empty()) cut();
  for (auto& [column, bytes] : columns_) {
    if (column->of_run == nullptr) continue;
    bytes.room(std::min(tokens * arrow_integer_bytes(*column), kFullBatchBytes));
    prefer_huge_pages(bytes.data());
  }
}

void ArrowRows::append(const tokenizers::EncodedBatch& batch, std::size_t row, std::size_t sample) {
  const tokenizers::EncodedBatch::Row& encoded = batch.rows()[row];
  const std::size_t length = batch.length(encoded);
  if (starts_sample(batch, row)) longest_ = std::max(longest_, length);
  for (Values& values : columns_) {
    if (values.column->per == Column::Per::kToken) {
      batch.for_each_run(encoded,
                         [&](const tokenizers::Run& run) { append_run(values, batch, run); });
    } else if (values.column->type == Column::Type::kBoolean) {
      values.bytes.push_back(static_cast<char>(values.column->of_row(batch, encoded)));
    }
  }
  end_row(length, sample, true, {});
}

void ArrowRows::append_run(Values& values, const tokenizers::EncodedBatch& batch,
                           const tokenizers::Run& run) {
  const Column& column = *values.column;
  if (column.type != Column::Type::kString) {
    return append_run_as_integers(values.bytes, column, batch, run, arrow_integer_bytes(column));
  }
  for (std::size_t index = 0; index < run.size; ++index) {
    const std::string_view token = columns::token(batch, run, index);
    tokserve::append(values.bytes, token);
    token_sizes_.push_back(static_cast<std::uint32_t>(token.size()));
  }
}

void ArrowRows::append_null(std::size_t sample, std::string_view error) {
  for (auto& [column, bytes] : columns_) {
    if (column->type == Column::Type::kBoolean) bytes.push_back(0);
  }
  end_row(0, sample, false, error);
}

void ArrowRows::end_row(std::size_t length, std::size_t sample, bool is_valid,
                        std::string_view error) {
  lengths_.push_back(static_cast<std::uint32_t>(length));
  samples_.push_back(static_cast<std::int64_t>(sample));
  is_valid_.push_back(is_valid ? 1 : 0);
  if (has_errors_) {
    tokserve::append(errors_, error);
    error_sizes_.push_back(static_cast<std::uint32_t>(error.size()));
  }
  cut_if_full();
}

void ArrowRows::append(ArrowRows& other) {
  if (!other.batches_.empty() && !lengths_.empty()) cut();
  for (ArrowData& batch : other.batches_) batches_.push_back(std::move(batch));
  other.batches_.clear();
  for (std::size_t i = 0; i < columns_.size(); ++i)
    columns_[i].bytes.append(other.columns_[i].bytes);
  token_sizes_.append(other.token_sizes_);
  lengths_.append(other.lengths_);
  samples_.append(other.samples_);
  is_valid_.append(other.is_valid_);
  errors_.append(other.errors_);
  error_sizes_.append(other.error_sizes_);
  longest_ = std::max(longest_, other.longest_);
  other.clear();
  cut_if_full();
}

void ArrowRows::cut_if_full() {
  const auto is_full = [](const Values& values) { return values.bytes.size() > kFullBatchBytes; };
  if (errors_.size() > kFullBatchBytes || std::ranges::any_of(columns_, is_full)) cut();
}

void ArrowRows::cut() {
  std::vector<std::pair<std::string, ArrowData>> named;
  named.reserve(columns_.size() + 1);
  for (Values& values : columns_) {
    ArrowData& data = named.emplace_back(values.column->name, take_column(values)).second;
    if (values.column->of_row != columns::sample) data.set_nulls(is_valid_);
  }
  if (has_errors_) {
    std::vector<std::uint8_t> has_error(error_sizes_.size());
    std::ranges::transform(error_sizes_, has_error.begin(), [](auto size) { return size > 0; });
    named.emplace_back("error", ArrowData::strings(std::exchange(errors_, {}), error_sizes_))
        .second.set_nulls(has_error);
  }
  batches_.push_back(ArrowData::record(std::move(named), lengths_.size()));
  clear();
}

ArrowData ArrowRows::take_column(Values& values) {
  const Column& column = *values.column;
  if (column.per == Column::Per::kToken) {
    return token_lists(column, std::exchange(values.bytes, {}), token_sizes_, lengths_);
  }
  if (column.of_row == columns::sample) return ArrowData::copy_as<std::int64_t>(samples_);
  if (column.of_row == columns::length) return ArrowData::copy_as<std::int32_t>(lengths_);
  return ArrowData::booleans(
      {reinterpret_cast<const std::uint8_t*>(values.bytes.data()), values.bytes.size()});
}

void ArrowRows::clear() noexcept {
  for (Values& values : columns_) values.bytes.clear();
  token_sizes_.clear();
  lengths_.clear();
  samples_.clear();
  is_valid_.clear();
  errors_.clear();
  error_sizes_.clear();
}

std::vector<ArrowData> ArrowRows::finish() {
  if (batches_.empty() || !lengths_.empty()) cut();
  return std::exchange(batches_, {});
}

}  // namespace tokserve::core
