#include "bulk/row_block.hpp"

#include <algorithm>

namespace tokserve::bulk {

RowLayout RowLayout::of(const core::RequestOptions& options, bool has_kept) {
  RowLayout layout;
  for (const core::Column& column : core::kColumns) {
    if (column.per == core::Column::Per::kToken && column.is_wanted(options)) {
      layout.columns.push_back(&column);
    }
  }
  layout.has_kept = has_kept;
  layout.has_length = options.return_length == true;
  layout.has_truncated = options.return_truncated == true;
  layout.has_windows = options.return_overflowing_tokens == true;
  return layout;
}

std::optional<std::size_t> RowLayout::find(std::string_view name) const noexcept {
  const auto found = std::ranges::find(columns, name, &core::Column::name);
  if (found == columns.end()) return std::nullopt;
  return found - columns.begin();
}

std::size_t RowBlock::bytes() const noexcept {
  const std::size_t numbers = token_sizes.size() + row_lengths.size() + rows_of_records.size() +
                              seq_lengths.size() + sequences_of_rows.size();
  std::size_t total = numbers * sizeof(std::uint32_t) + truncated.size() + kept.size();
  for (const Output& column : columns) total += column.size();
  return total;
}

void RowBlock::clear() noexcept {
  for (Output& column : columns) column.clear();
  token_sizes.clear();
  row_lengths.clear();
  rows_of_records.clear();
  truncated.clear();
  kept.clear();
  source_rows.clear();
  seq_lengths.clear();
  sequences_of_rows.clear();
}

void RowBlock::carry(RunState& state) {
  state(columns, token_sizes, row_lengths, rows_of_records, truncated, kept, source_file,
        source_rows, seq_lengths, sequences_of_rows);
}

}  // namespace tokserve::bulk
