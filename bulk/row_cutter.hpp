#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "bulk/record_source.hpp"
#include "bulk/row_reader.hpp"
#include "bulk/shard.hpp"

namespace tokserve::bulk {

// Some rows of a batch.
struct RowSpan {
  std::shared_ptr<const RowBatch> batch;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t bytes = 0;
  std::uint64_t rows_before = 0;  // In the file, before the batch.
};

// Cuts the batches of one part into blocks, without copying. It throws what a RowReader does.
class RowCutter {
 public:
  // The part's file and the options must outlive it.
  RowCutter(const InputPart& part, const ReadOptions& options)
      : reader_(open_rows(part, options)), stored_bytes_(part.end - part.begin) {}

  // Takes about `bytes`, or returns false after the last row.
  [[nodiscard]] bool next(RowSpan& rows, std::size_t bytes);

  [[nodiscard]] std::uint64_t first_row() const noexcept { return reader_->rows().begin; }
  [[nodiscard]] std::uint64_t stored_bytes_done() const noexcept;

 private:
  std::unique_ptr<RowReader> reader_;
  std::uint64_t stored_bytes_;
  std::shared_ptr<const RowBatch> batch_;
  std::size_t next_row_ = 0;  // Of that batch.
  std::uint64_t rows_done_ = 0;
};

}  // namespace tokserve::bulk
