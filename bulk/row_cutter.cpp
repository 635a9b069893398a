#include "bulk/row_cutter.hpp"

#include <algorithm>

namespace tokserve::bulk {

bool RowCutter::next(RowSpan& rows, std::size_t bytes) {
  rows = {};
  while (!batch_ || next_row_ == batch_->size()) {
    batch_.reset();
    batch_ = reader_->next();
    next_row_ = 0;
    if (!batch_) return false;
  }
  rows = {batch_, next_row_, next_row_, 0, first_row() + rows_done_ - next_row_};
  // An empty row takes time too.
  while (rows.end < batch_->size() && rows.bytes < bytes)
    rows.bytes += batch_->bytes(rows.end++) + 1;
  rows_done_ += rows.end - rows.begin;
  next_row_ = rows.end;
  return true;
}

std::uint64_t RowCutter::stored_bytes_done() const noexcept {
  const auto [begin, end] = reader_->rows();
  return scaled(stored_bytes_, rows_done_, std::max({end - begin, rows_done_, std::uint64_t{1}}));
}

}  // namespace tokserve::bulk
