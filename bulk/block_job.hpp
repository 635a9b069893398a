#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "bulk/block_reader.hpp"
#include "bulk/record_converter.hpp"
#include "core/model.hpp"
#include "core/runtime/job.hpp"

namespace tokserve::bulk {

// Converts the records of one block after another, under a lease like any request. Padding can
// make a block a thousand times larger, so it returns whenever it has made kPartBytes, to be
// resumed once they are written.
class BlockJob final : public core::Job {
 public:
  static constexpr std::size_t kPartBytes = 4 * kMiB;

  struct BadRecord {
    std::uint64_t first_line;  // Within the part, from 0.
    std::uint64_t lines;
    std::uint64_t index;  // Among the part's records, from 0.
    std::string reason;
  };

  // What has been done since the job last set out.
  struct Outcome {
    BlockOutput converted;
    std::vector<BadRecord> bad_records;
    std::uint64_t blank_records = 0;
    std::uint64_t records = 0;  // Of any kind.
    std::uint64_t lines = 0;
    std::size_t text_bytes = 0;
    std::exception_ptr error;
  };

  struct Rules {
    std::size_t max_record_bytes = 0;
    bool skips_bad_records = false;  // Otherwise a bad record is the last of its outcome.
  };

  // `on_return` runs on a worker.
  BlockJob(core::Model& model, std::unique_ptr<RecordConverter> converter, Rules rules,
           std::function<void(BlockJob&)> on_return);

  // These are for its owner, while it has the job.
  [[nodiscard]] RecordBlock& block() noexcept { return block_; }
  [[nodiscard]] const Outcome& outcome() const noexcept { return outcome_; }
  [[nodiscard]] bool is_finished() const noexcept {
    return done_ == (block_.rows.batch ? block_.rows.end : block_.text.size());
  }
  void start_block() noexcept;
  void start_part() noexcept;

 private:
  bool run(core::Slice& slice) override;
  void on_return(std::exception_ptr error) noexcept override;
  void convert_next(core::TaskContext& context);
  void convert_next_row(core::TaskContext& context);
  [[noreturn]] void refuse_size() const;

  core::Model& model_;
  std::unique_ptr<RecordConverter> converter_;
  Rules rules_;
  std::function<void(BlockJob&)> on_return_;

  RecordBlock block_;
  std::size_t done_ = 0;  // A place in its text, or a row of its batch.
  Outcome outcome_;
};

}  // namespace tokserve::bulk
