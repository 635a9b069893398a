#include "core/arrow/token_lists.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace tokserve::core {
namespace {

template <typename Number>
ArrowData integers_of(Output values, bool has_nulls) {
  if (!has_nulls) return ArrowData::numbers<Number>(std::move(values));
  const std::span numbers(reinterpret_cast<const Number*>(values.data()),
                          values.size() / sizeof(Number));
  std::vector<std::uint8_t> is_valid(numbers.size());
  std::ranges::transform(numbers, is_valid.begin(), [](Number one) { return one != -1; });
  ArrowData data = ArrowData::numbers<Number>(std::move(values));
  data.set_nulls(is_valid);
  return data;
}

Output lowest_bytes_of(const Output& integers) {
  Output bytes;
  bytes.resize(integers.size() / sizeof(std::int32_t));
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = integers[i * sizeof(std::int32_t)];
  return bytes;
}

ArrowData items_of_column(const Column& column, Output values,
                          std::span<const std::uint32_t> token_sizes, std::size_t tokens) {
  if (column.type == Column::Type::kString) {
    return ArrowData::strings(std::move(values), token_sizes);
  }
  // Not a list of fixed size, which Spark does not take.
  if (column.type == Column::Type::kOffsets) {
    return ArrowData::lists(integers_of<std::int32_t>(std::move(values), false),
                            std::vector<std::uint32_t>(tokens, 2));
  }
  const bool has_nulls =
      column.of_run == columns::word_ids || column.of_run == columns::sequence_ids;
  if (arrow_integer_bytes(column) > 1) {
    return integers_of<std::int32_t>(std::move(values), has_nulls);
  }
  if (values.size() > tokens) values = lowest_bytes_of(values);
  return integers_of<std::int8_t>(std::move(values), has_nulls);
}

}  // namespace

ArrowData token_lists(const Column& column, Output values,
                      std::span<const std::uint32_t> token_sizes,
                      std::span<const std::uint32_t> row_lengths) {
  const std::size_t tokens =
      std::accumulate(row_lengths.begin(), row_lengths.end(), std::size_t{0});
  return ArrowData::lists(items_of_column(column, std::move(values), token_sizes, tokens),
                          row_lengths);
}

}  // namespace tokserve::core
