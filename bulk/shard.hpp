#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "bulk/input_files.hpp"

namespace tokserve::bulk {

struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;
};

// The records of a file that start between two places. These are given in stored bytes, and stand
// for the same fractions of the text if that has another size.
struct InputPart {
  const InputFile* file = nullptr;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;  // The size, or 0 for a pipe, means the very end.
};

// One of `count` stretches of about equal size, which in order are all of the files. It depends on
// their names and sizes alone, so machines agree on it. With several shards, no file may be a pipe.
[[nodiscard]] std::vector<InputPart> parts_of_shard(std::span<const InputFile> files, Shard shard,
                                                    bool may_cut_files);

struct RowRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

// What the part stands for in a binary file of so many rows, which is no pipe.
[[nodiscard]] RowRange rows_of_part(const InputPart& part, std::uint64_t rows) noexcept;

// value * numerator / denominator, without overflow.
[[nodiscard]] std::uint64_t scaled(std::uint64_t value, std::uint64_t numerator,
                                   std::uint64_t denominator) noexcept;

}  // namespace tokserve::bulk
