#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "base/output.hpp"
#include "bulk/run_state.hpp"
#include "core/columns.hpp"

namespace tokserve::bulk {

// Each token's place in its sequence. Only packing makes it.
inline constexpr core::Column kPositionIds{"position_ids", nullptr, core::Column::Type::kInt32,
                                           core::Column::Per::kToken, 5};

// What the blocks of a run hold.
struct RowLayout {
  // The columns that `options` ask for.
  [[nodiscard]] static RowLayout of(const core::RequestOptions& options, bool has_kept);

  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const noexcept;

  std::vector<const core::Column*> columns;  // Those with a value for each token, the ids first.
  bool has_kept = false;
  bool is_packed = false;
  // Whether the output should tell these. A block always does.
  bool has_length = false;
  bool has_truncated = false;
  bool has_windows = false;
};

// Consecutive rows, as flat columns.
struct RowBlock {
  // As the layout lists them. Null is -1, and an offset is two values.
  [[nodiscard]] std::span<const std::int32_t> values(std::size_t column) const noexcept {
    return {reinterpret_cast<const std::int32_t*>(columns[column].data()),
            columns[column].size() / sizeof(std::int32_t)};
  }

  [[nodiscard]] std::size_t bytes() const noexcept;
  void clear() noexcept;
  void carry(RunState& state);

  std::vector<Output> columns;
  Buffer<std::uint32_t> token_sizes;  // The strings of the column "tokens" lie end to end.
  Buffer<std::uint32_t> row_lengths;  // In tokens.

  // Of rows that are not packed.
  Buffer<std::uint32_t> rows_of_records;  // More than 1 with overflow windows.
  Buffer<std::uint8_t> truncated;         // For each record.
  Output kept;                            // A line of JSON for each record.
  std::size_t source_file = 0;            // Its InputFile::number, if it is binary.
  Buffer<std::uint64_t> source_rows;      // Where each record is in such a file.

  // Of packed rows. A sequence is a document, or the part of one that is in this row.
  Buffer<std::uint32_t> seq_lengths;
  Buffer<std::uint32_t> sequences_of_rows;
};

}  // namespace tokserve::bulk
