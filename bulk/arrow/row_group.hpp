#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "bulk/arrow/arrow_library.hpp"
#include "bulk/arrow/json_columns.hpp"
#include "bulk/row_block.hpp"

namespace tokserve::bulk {

struct RowGroup {
  core::ArrowData batch;
  std::vector<PickedRows> kept;
};

// Gathers the rows of blocks into record batches. A batch ends where its rows have come to a
// certain size, so it does not matter where the blocks ended. It throws InputError.
class RowGrouper {
 public:
  // `json_types` are the columns of RowBlock::kept, and must outlive it.
  RowGrouper(RowLayout layout, std::span<const JsonType> json_types, bool picks_rows);

  // Calls `on_full` whenever a group should be taken.
  void add(const RowBlock& block, const std::function<void()>& on_full);
  [[nodiscard]] bool is_empty() const noexcept { return rows_.row_lengths.empty(); }
  [[nodiscard]] RowGroup take();

 private:
  // How much of a block has been added.
  struct Cursor {
    std::size_t row = 0;
    std::size_t tokens = 0;
    std::size_t token_bytes = 0;  // Of their strings.
    std::size_t sequences = 0;
  };

  void add_tokens(const RowBlock& block, Cursor& at);
  void add_record_columns(const RowBlock& block, std::size_t record, std::string_view line);
  void take_row_columns(NamedColumns& columns);

  RowLayout layout_;
  bool has_json_;
  bool picks_rows_;
  JsonColumns json_;
  RowBlock rows_;  // Its `truncated` is of rows.
  Buffer<std::int64_t> samples_;
  std::vector<PickedRows> picked_;
  std::size_t bytes_ = 0;
  std::int64_t records_ = 0;
};

}  // namespace tokserve::bulk
