#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "bulk/bulk_pipeline.hpp"
#include "bulk/output_set.hpp"
#include "bulk/run_state.hpp"
#include "bulk/shard.hpp"

namespace tokserve::bulk {

// Notes how far a run has got between the parts of its input, and lets a later one go on from
// there. One thread uses it. Its calls throw BulkError.
class Checkpoints {
 public:
  using Carry = std::function<void(RunState&)>;

  struct Start {
    bool is_resumed = false;
    std::size_t parts_done = 0;
    BulkTotals totals;
    std::string_view refusal;  // Why an earlier run's work was of no use, if there was any.
  };

  // `fingerprint` stands for all that decides the output, but for `parts`. `outputs` must be
  // resumable and have all its files. Make it before any part is read.
  Checkpoints(OutputSet& outputs, std::span<const InputPart> parts, std::uint64_t fingerprint,
              Carry carry);

  // Starts or resumes the outputs. Call it first.
  [[nodiscard]] Start start(bool skips_bad_records);
  // The outputs have all of so many parts and no more. It takes a checkpoint if it has the time.
  void reach(std::size_t parts_done, const BulkTotals& totals);

 private:
  struct Head;

  [[nodiscard]] std::string_view refusal_of(const Head& head, bool skips_bad_records) const;

  OutputSet& outputs_;
  std::uint64_t fingerprint_;
  std::vector<std::uint64_t> input_stamps_;  // Of no part, of the first, of the first two...
  Carry carry_;
  std::size_t parts_done_ = SIZE_MAX;  // At the last checkpoint.

  Clock::time_point start_ = Clock::now();
  Clock::time_point last_sync_ = start_;
  Clock::duration spent_{};
};

// Mixes a file's name, size and times into `stamp`. Any write to the file changes the result,
// and a pipe never gives the same.
[[nodiscard]] std::uint64_t stamp_file(std::uint64_t stamp, const std::string& path);

}  // namespace tokserve::bulk
