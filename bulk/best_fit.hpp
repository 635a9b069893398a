#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tokserve::bulk {

// Best-fit decreasing: from the longest down, each sequence goes in the fullest row that has room
// for it. Of equals the earlier comes first. It takes O(n log n), and keeps its memory.
class BestFit {
 public:
  static constexpr std::uint32_t kEnd = UINT32_MAX;

  // Its sequences are `first`, next(first) and so on, up to kEnd.
  struct Row {
    std::uint32_t first;
    std::uint32_t last;
    std::uint32_t room;
  };

  // Each size is from 1 to `row_length`. The rows last until the next call.
  [[nodiscard]] std::span<const Row> arrange(std::span<const std::uint32_t> sizes,
                                             std::uint32_t row_length);
  [[nodiscard]] std::uint32_t next(std::uint32_t sequence) const noexcept {
    return next_[sequence];
  }

 private:
  std::vector<std::uint64_t> order_;
  std::vector<std::uint32_t> next_;
  std::vector<Row> rows_;
};

}  // namespace tokserve::bulk
