#include "bulk/best_fit.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <utility>

namespace tokserve::bulk {

std::span<const BestFit::Row> BestFit::arrange(std::span<const std::uint32_t> sizes,
                                               std::uint32_t row_length) {
  order_.clear();
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    order_.push_back(std::uint64_t{row_length - sizes[i]} << 32U | i);
  }
  std::ranges::sort(order_);
  next_.assign(sizes.size(), kEnd);
  rows_.clear();

  std::multimap<std::uint32_t, std::size_t> rows_by_room;  // Without those that are full.
  for (const std::uint64_t key : order_) {
    const auto sequence = static_cast<std::uint32_t>(key);
    const std::uint32_t size = sizes[sequence];
    const auto fullest = rows_by_room.lower_bound(size);
    if (fullest == rows_by_room.end()) {
      if (size < row_length) rows_by_room.emplace(row_length - size, rows_.size());
      rows_.push_back({sequence, sequence, row_length - size});
      continue;
    }
    auto node = rows_by_room.extract(fullest);
    Row& row = rows_[node.mapped()];
    next_[std::exchange(row.last, sequence)] = sequence;
    node.key() = row.room -= size;
    if (row.room > 0) rows_by_room.insert(std::move(node));
  }
  return rows_;
}

}  // namespace tokserve::bulk
