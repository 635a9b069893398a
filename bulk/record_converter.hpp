#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/output.hpp"
#include "bulk/record.hpp"
#include "bulk/row_block.hpp"
#include "core/task_context.hpp"

namespace tokserve::bulk {

// What some consecutive records have become.
struct BlockOutput {
  Output text;    // Of a format that the workers print.
  RowBlock rows;  // With such a format it has only `row_lengths` and `rows_of_records`.
  std::uint64_t truncated_records = 0;
  // Conversations whose rows have no label, by its cause.
  std::uint64_t unlabelled_by_truncation = 0;
  std::uint64_t without_assistant = 0;

  [[nodiscard]] std::size_t bytes() const noexcept { return text.size() + rows.bytes(); }
  void clear() noexcept {
    text.clear();
    rows.clear();
    truncated_records = unlabelled_by_truncation = without_assistant = 0;
  }
};

// The work on one record. One thread uses it at a time.
class RecordConverter {
 public:
  virtual ~RecordConverter() = default;

  // It adds nothing if the record turns out to be blank, or is bad, for which it throws InputError.
  virtual void convert(const Record& record, core::TaskContext& context, BlockOutput& out) = 0;
};

}  // namespace tokserve::bulk
