#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "bulk/block_queue.hpp"
#include "bulk/pack_totals.hpp"
#include "bulk/record_converter.hpp"
#include "bulk/record_source.hpp"
#include "bulk/shard.hpp"
#include "config/settings.hpp"
#include "core/model.hpp"

namespace tokserve::bulk {

struct BulkTotals {
  std::uint64_t records = 0;  // That were converted.
  std::uint64_t rows = 0;
  std::uint64_t tokens = 0;
  std::uint64_t truncated_records = 0;
  std::uint64_t unlabelled_by_truncation = 0;
  std::uint64_t without_assistant = 0;
  std::uint64_t bad_records = 0;
  std::uint64_t bad_lines = 0;  // One stray quote can make a record of thousands.
  std::uint64_t blank_records = 0;
  std::uint64_t text_bytes = 0;    // After decompression.
  std::uint64_t stored_bytes = 0;  // Before it.
  IdleTimes idle;                  // Only at the end.
  PackTotals packed;               // Likewise.
};

// One pass over the input.
struct BulkPass {
  std::span<const InputPart> parts;
  ReadOptions reading;
  bool skips_bad_records = false;
  BulkTotals totals_before;  // Of the parts that an earlier run has done.

  // It is called on the reader's thread, for each of a few converters that take turns.
  std::function<std::unique_ptr<RecordConverter>()> make_converter;

  // These are called on the caller's thread, in the order of the input.
  std::function<void(const BlockOutput&)> store;
  std::function<void(const std::string&)> note;  // Of each guess, and each record that is skipped.
  std::function<void(const BulkTotals&)> show_progress;
  // All that comes before this file is stored, and nothing of it. It may be null.
  std::function<void(const InputFile&, const BulkTotals&)> on_file_start;
};

// A thread reads blocks, the workers convert them, and the caller's thread stores the results.
// Throws BulkError with the file and line of a bad record, once all before it are stored.
BulkTotals run_bulk_pass(const BulkPass& pass, core::Model& model,
                         const config::Settings& settings);

}  // namespace tokserve::bulk
