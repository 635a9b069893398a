#include "bulk/packed_rows.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <string>
#include <utility>

#include "base/json_writer.hpp"
#include "base/sizes.hpp"
#include "core/json/column_layout.hpp"

namespace tokserve::bulk {
namespace {

constexpr std::size_t kValueBytes = sizeof(std::int32_t);

}  // namespace

PackedRows::PackedRows(Packing& packing, const RowLayout& layout, std::unique_ptr<RowSink> sink)
    : packing_(packing),
      sink_(std::move(sink)),
      has_position_ids_(layout.columns.back() == &kPositionIds) {
  block_.columns.resize(layout.columns.size());
  tokenizers::Run padding;
  padding.kind = tokenizers::Run::Kind::kPadding;
  padding.size = 1;
  padding.id = packing.padding.id;
  for (const core::Column* column : layout.columns) {
    if (column == &kPositionIds) {
      append(pad_values_, std::string(kValueBytes, '\0'));
    } else {
      core::append_run_as_integers(pad_values_, *column, {}, padding, kValueBytes);
    }
  }
  for (const char* name : {"labels", "assistant_masks"}) {
    if (const auto index = layout.find(name)) label_columns_.push_back(*index);
  }
}

void PackedRows::add(std::span<const Output> columns, std::size_t begin, std::uint32_t size) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    append(block_.columns[i], view(columns[i]).substr(begin * kValueBytes, size * kValueBytes));
  }
  if (has_position_ids_) {
    Output& column = block_.columns.back();
    auto* const positions = reinterpret_cast<std::int32_t*>(column.room(size * kValueBytes));
    std::iota(positions, positions + size, 0);
    column.resize(column.size() + size * kValueBytes);
  }
  if (open_.tokens > 0) unlabel(size);
  block_.seq_lengths.push_back(size);
  open_.tokens += size;
  ++open_.sequences;
}

// A model would learn to predict this token from one that has nothing to do with it.
void PackedRows::unlabel(std::size_t from_end) noexcept {
  for (const std::size_t i : label_columns_) {
    std::memcpy(block_.columns[i].end() - from_end * kValueBytes, &pad_values_[i * kValueBytes],
                kValueBytes);
  }
}

void PackedRows::end_row() {
  if (open_.tokens == 0) return;
  if (packing_.padding.strategy != tokenizers::Padding::Strategy::kNone && room() > 0) pad();
  block_.row_lengths.push_back(open_.tokens);
  block_.sequences_of_rows.push_back(open_.sequences);
  open_ = {};
  ++packing_.totals.rows;
  packing_.totals.room += packing_.length;
  // It is still in the processor's cache then.
  if (block_.columns.front().size() >= 256 * kKiB) flush();
}

void PackedRows::pad() {
  const bool is_left = packing_.padding.side == tokenizers::Side::kLeft;
  if (is_left) unlabel(open_.tokens);
  for (std::size_t i = 0; i < block_.columns.size(); ++i) {
    Output& column = block_.columns[i];
    append(column, view(pad_values_).substr(i * kValueBytes, kValueBytes));
    repeat_last(column, kValueBytes, room());
    if (!is_left) continue;
    std::rotate(column.end() - packing_.length * kValueBytes, column.end() - room() * kValueBytes,
                column.end());
  }
  open_.tokens = packing_.length;
}

void PackedRows::flush() {
  if (!block_.row_lengths.empty()) sink_->store(block_);
  block_.clear();
}

void PackedRows::complete() {
  end_row();
  flush();
  sink_->complete();
}

void PackedRows::carry(RunState& state) {
  block_.carry(state);
  state(open_, packing_.totals);
  sink_->carry(state);
}

}  // namespace tokserve::bulk
