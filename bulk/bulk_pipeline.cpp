#include "bulk/bulk_pipeline.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <optional>
#include <thread>
#include <tuple>
#include <utility>

#include "base/process.hpp"
#include "bulk/block_reader.hpp"
#include "core/runtime/scheduler.hpp"

namespace tokserve::bulk {
namespace {

constexpr std::size_t kSmallBlockBytes = 32 * kKiB;

// The BlockQueue is the bound here, so the scheduler needs none and refuses nothing.
core::Scheduler::Options unbounded(const config::Settings& settings) {
  core::Scheduler::Options options;
  options.workers = settings.workers;
  options.cache_bytes = settings.cache_bytes;
  options.max_queue = options.max_pool_waiters = SIZE_MAX;
  options.queue_timeout = Clock::duration::max();
  return options;
}

class PassRunner {
 public:
  PassRunner(const BulkPass& pass, core::Model& model, const config::Settings& settings)
      : pass_(pass), model_(model), queue_(settings.workers), scheduler_(unbounded(settings)) {}
  ~PassRunner() { queue_.cancel_all(); }

  BulkTotals run() {
    const std::jthread reader([this](const std::stop_token& stop) { read(stop); });
    while (BlockJob* job = queue_.wait_for_oldest()) {
      store(*job);
      if (job->is_finished()) {
        queue_.pop_oldest();
      } else {
        job->start_part();
        queue_.keep_oldest();
        scheduler_.resume(*job);
      }
    }
    totals_.idle = queue_.idle_times();
    return totals_;
  }

 private:
  void read(const std::stop_token& stop) noexcept {
    name_this_thread("tokserve-reader");
    try {
      for (BlockReader reader(pass_.parts, pass_.reading, stop);;) {
        std::unique_ptr<BlockJob> job = queue_.wait_for_room(stop);
        if (!job) job = make_job();
        if (!reader.next(job->block(), std::min(block_bytes_.load(), pass_.reading.block_bytes))) {
          return queue_.close(nullptr);
        }
        BlockJob& started = *job;
        started.start_block();
        queue_.push(std::move(job));
        std::ignore = scheduler_.try_submit(started);
      }
    } catch (...) {
      queue_.close(std::current_exception());
    }
  }

  std::unique_ptr<BlockJob> make_job() {
    const BlockJob::Rules rules{pass_.reading.max_record_bytes, pass_.skips_bad_records};
    return std::make_unique<BlockJob>(model_, pass_.make_converter(), rules,
                                      [this](BlockJob& job) { queue_.on_return(job); });
  }

  void store(BlockJob& job) {
    const BlockJob::Outcome& outcome = job.outcome();
    if (outcome.error) std::rethrow_exception(outcome.error);
    if (job.block().source != source_) enter(job.block().source);
    const BlockOutput& converted = outcome.converted;
    pass_.store(converted);
    for (const BlockJob::BadRecord& bad : outcome.bad_records) {
      const std::string message = place_of(bad) + ": " + bad.reason;
      if (!pass_.skips_bad_records) throw BulkError(message);
      pass_.note("skipped " + message);
      totals_.bad_lines += bad.lines;
    }
    lines_ += outcome.lines;
    records_ += outcome.records;

    totals_.records += converted.rows.rows_of_records.size();
    totals_.rows += converted.rows.row_lengths.size();
    totals_.tokens = std::accumulate(converted.rows.row_lengths.begin(),
                                     converted.rows.row_lengths.end(), totals_.tokens);
    totals_.truncated_records += converted.truncated_records;
    totals_.unlabelled_by_truncation += converted.unlabelled_by_truncation;
    totals_.without_assistant += converted.without_assistant;
    totals_.bad_records += outcome.bad_records.size();
    totals_.blank_records += outcome.blank_records;
    totals_.text_bytes += outcome.text_bytes;
    totals_.stored_bytes = job.block().stored_bytes_done;
    pass_.show_progress(totals_);

    // Only the oldest job is ever resumed, so blocks that need several parts would run one by one.
    block_bytes_ = std::max(kSmallBlockBytes, scaled(BlockJob::kPartBytes / 2, outcome.text_bytes,
                                                     converted.bytes() + 1));
  }

  void enter(const std::shared_ptr<const RecordSource>& source) {
    if (pass_.on_file_start) pass_.on_file_start(*source->file, totals_);
    source_ = source;
    lines_ = source->lines_before;
    records_ = source->records_before;
    unread_lines_.reset();
    if (!source->note.empty()) pass_.note(source->file->name + ": " + source->note);
  }

  std::string place_of(const BlockJob::BadRecord& bad) {
    const InputFile& file = *source_->file;
    if (file.is_argument || source_->syntax.format == InputFormat::kFiles) return file.name;
    if (source_->syntax.is_binary()) {
      return file.name + ": row " + std::to_string(records_ + bad.index + 1);
    }
    if (!unread_lines_) unread_lines_ = count_unread_lines(*source_);
    const std::uint64_t line = *unread_lines_ + lines_ + bad.first_line + 1;
    std::string place = file.name + ':' + std::to_string(line);
    if (bad.lines > 1) place += '-' + std::to_string(line + bad.lines - 1);
    if (source_->syntax.is_array) place += ": record " + std::to_string(records_ + bad.index + 1);
    return place;
  }

  const BulkPass& pass_;
  core::Model& model_;
  BlockQueue queue_;
  core::Scheduler scheduler_;  // It stops before the queue's jobs go.
  std::atomic<std::size_t> block_bytes_ = 4 * kSmallBlockBytes;

  BulkTotals totals_ = pass_.totals_before;
  std::shared_ptr<const RecordSource> source_;
  std::uint64_t lines_ = 0;  // Of that source, so far.
  std::uint64_t records_ = 0;
  std::optional<std::uint64_t> unread_lines_;
};

}  // namespace

BulkTotals run_bulk_pass(const BulkPass& pass, core::Model& model,
                         const config::Settings& settings) {
  return PassRunner(pass, model, settings).run();
}

}  // namespace tokserve::bulk
