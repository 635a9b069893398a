#include "bulk/shard.hpp"

#include <algorithm>

namespace tokserve::bulk {

std::vector<InputPart> parts_of_shard(std::span<const InputFile> files, Shard shard,
                                      bool may_cut_files) {
  std::uint64_t total = 0;
  for (const InputFile& file : files) total += file.size.value_or(0);
  const std::uint64_t share = total / shard.count;
  const std::uint64_t begin = scaled(total, shard.index, shard.count);
  const std::uint64_t end =
      shard.index + 1 == shard.count ? UINT64_MAX : scaled(total, shard.index + 1, shard.count);

  std::vector<InputPart> parts;
  std::uint64_t offset = 0;
  for (const InputFile& file : files) {
    const std::uint64_t size = file.size.value_or(0);
    // Each shard that has a part of a compressed file must unpack all of it.
    const bool is_worth_cutting = !file.is_named_compressed() || size > share + share / 2;
    if (may_cut_files && is_worth_cutting && size > 0) {
      const std::uint64_t from = std::max(begin, offset);
      const std::uint64_t to = std::min(end, offset + size);
      if (from < to) parts.push_back({&file, from - offset, to - offset});
    } else if (const std::uint64_t middle = offset + size / 2; begin <= middle && middle < end) {
      parts.push_back({&file, 0, size});
    }
    offset += size;
  }
  return parts;
}

RowRange rows_of_part(const InputPart& part, std::uint64_t rows) noexcept {
  const std::uint64_t size = part.file->size.value_or(0);
  if (size == 0) return {0, rows};
  return {scaled(rows, part.begin, size), scaled(rows, part.end, size)};
}

std::uint64_t scaled(std::uint64_t value, std::uint64_t numerator,
                     std::uint64_t denominator) noexcept {
  return static_cast<std::uint64_t>(__uint128_t{value} * numerator / denominator);
}

}  // namespace tokserve::bulk
