#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "bulk/record_source.hpp"
#include "core/task_context.hpp"

namespace tokserve::bulk {

// What some consecutive records have become.
struct BlockOutput {
  std::vector<Buffer<char>> files;        // The bytes for each file of the output.
  Buffer<std::uint32_t> row_lengths;      // In tokens.
  Buffer<std::uint32_t> rows_of_records;  // More than 1 with overflow windows.
  std::uint64_t truncated_records = 0;

  [[nodiscard]] std::size_t bytes() const noexcept {
    std::size_t total = (row_lengths.size() + rows_of_records.size()) * sizeof(std::uint32_t);
    for (const Buffer<char>& file : files) total += file.size();
    return total;
  }
  void clear() noexcept {
    for (Buffer<char>& file : files) file.clear();
    row_lengths.clear();
    rows_of_records.clear();
    truncated_records = 0;
  }
};

// The work on one record. One thread uses it at a time.
class RecordConverter {
 public:
  virtual ~RecordConverter() = default;

  // The record is without its line break, may be overwritten, and is followed by
  // RecordBlock::kPadding readable bytes. It adds nothing if the record turns out to be blank, or
  // is bad, for which it throws InputError.
  virtual void convert(const RecordSource& source, std::span<char> record,
                       core::TaskContext& context, BlockOutput& out) = 0;
};

}  // namespace tokserve::bulk
