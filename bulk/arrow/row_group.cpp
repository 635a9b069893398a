#include "bulk/arrow/row_group.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/process.hpp"
#include "base/sizes.hpp"
#include "core/arrow/token_lists.hpp"

namespace tokserve::bulk {
namespace {

constexpr std::size_t kGroupBytes = 8 * kMiB;
constexpr std::size_t kBytesOfAnyRow = 32;

// A column of the next group is likely to be about as large as that of the last.
Output room_for_more(std::size_t last_bytes) {
  Output bytes;
  prefer_huge_pages(bytes.room(std::min(last_bytes, kGroupBytes) * 9 / 8));
  return bytes;
}

}  // namespace

RowGrouper::RowGrouper(RowLayout layout, std::span<const JsonType> json_types, bool picks_rows)
    : layout_(std::move(layout)),
      has_json_(!json_types.empty()),
      picks_rows_(picks_rows),
      json_(json_types) {
  rows_.columns.resize(layout_.columns.size());
}

void RowGrouper::add(const RowBlock& block, const std::function<void()>& on_full) {
  Cursor at;
  const auto end_row = [&] {
    add_tokens(block, at);
    if (bytes_ >= kGroupBytes) on_full();
  };
  if (layout_.is_packed) {
    while (at.row < block.row_lengths.size()) end_row();
    return;
  }
  std::string_view lines = view(block.kept);
  for (std::size_t record = 0; record < block.rows_of_records.size(); ++record, ++records_) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    if (has_json_) lines.remove_prefix(line.size() + 1);
    for (std::uint32_t window = 0; window < block.rows_of_records[record]; ++window) {
      add_record_columns(block, record, line);
      end_row();
    }
  }
}

void RowGrouper::add_tokens(const RowBlock& block, Cursor& at) {
  const std::uint32_t length = block.row_lengths[at.row];
  for (std::size_t i = 0; i < layout_.columns.size(); ++i) {
    const core::Column::Type type = layout_.columns[i]->type;
    const std::size_t width = sizeof(std::int32_t) * (type == core::Column::Type::kOffsets ? 2 : 1);
    std::size_t begin = at.tokens * width;
    std::size_t size = length * width;
    if (type == core::Column::Type::kString) {
      const auto sizes = std::span(block.token_sizes).subspan(at.tokens, length);
      rows_.token_sizes.append(sizes);
      size = std::accumulate(sizes.begin(), sizes.end(), std::size_t{0});
      begin = std::exchange(at.token_bytes, at.token_bytes + size);
    }
    append(rows_.columns[i], view(block.columns[i]).substr(begin, size));
    bytes_ += size;
  }
  if (layout_.is_packed) {
    const std::uint32_t sequences = block.sequences_of_rows[at.row];
    rows_.sequences_of_rows.push_back(sequences);
    rows_.seq_lengths.append(std::span(block.seq_lengths).subspan(at.sequences, sequences));
    at.sequences += sequences;
  }
  rows_.row_lengths.push_back(length);
  bytes_ += kBytesOfAnyRow;
  at.tokens += length;
  ++at.row;
}

void RowGrouper::add_record_columns(const RowBlock& block, std::size_t record,
                                    std::string_view line) {
  if (has_json_) bytes_ += json_.add(line);
  if (layout_.has_truncated) rows_.truncated.push_back(block.truncated[record]);
  if (layout_.has_windows) samples_.push_back(records_);
  if (!picks_rows_) return;
  if (picked_.empty() || picked_.back().source != block.source_file) {
    picked_.push_back({block.source_file, {}});
  }
  picked_.back().rows.push_back(block.source_rows[record]);
}

RowGroup RowGrouper::take() {
  NamedColumns columns;
  json_.take(columns);
  for (std::size_t i = 0; i < layout_.columns.size(); ++i) {
    const core::Column& column = *layout_.columns[i];
    Output values = std::exchange(rows_.columns[i], room_for_more(rows_.columns[i].size()));
    columns.emplace_back(column.name, core::token_lists(column, std::move(values),
                                                        rows_.token_sizes, rows_.row_lengths));
  }
  take_row_columns(columns);
  RowGroup group{core::ArrowData::record(std::move(columns), rows_.row_lengths.size()),
                 std::exchange(picked_, {})};
  rows_.clear();
  bytes_ = 0;
  return group;
}

void RowGrouper::take_row_columns(NamedColumns& columns) {
  using core::ArrowData;
  if (layout_.is_packed) {
    columns.emplace_back("seq_lengths",
                         ArrowData::lists(ArrowData::copy_as<std::int32_t>(rows_.seq_lengths),
                                          rows_.sequences_of_rows));
  }
  if (layout_.has_length) {
    columns.emplace_back("length", ArrowData::copy_as<std::int32_t>(rows_.row_lengths));
  }
  if (layout_.has_windows) {
    columns.emplace_back("overflow_to_sample_mapping",
                         ArrowData::numbers<std::int64_t>(std::move(samples_)));
  }
  if (layout_.has_truncated)
    columns.emplace_back("truncated", ArrowData::booleans(rows_.truncated));
}

}  // namespace tokserve::bulk
