#include "bulk/block_job.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/errors.hpp"
#include "bulk/json_scanner.hpp"
#include "config/values.hpp"

namespace tokserve::bulk {

BlockJob::BlockJob(core::Model& model, std::unique_ptr<RecordConverter> converter, Rules rules,
                   std::function<void(BlockJob&)> on_return)
    : model_(model),
      converter_(std::move(converter)),
      rules_(rules),
      on_return_(std::move(on_return)) {}

void BlockJob::start_block() noexcept {
  done_ = block_.rows.begin;
  start_part();
}

void BlockJob::start_part() noexcept {
  outcome_.converted.clear();
  outcome_.bad_records.clear();
  outcome_.blank_records = outcome_.records = outcome_.lines = outcome_.text_bytes = 0;
}

// No small request waits behind a block, so it pays no heed to the end of its slice.
bool BlockJob::run(core::Slice& slice) {
  const core::Lease lease = slice.lease(model_.pool());
  if (!lease) return false;
  core::DirectContext context(*lease.get(), slice.caches().of_model(model_.load_number()));
  const std::size_t most_bad_records = rules_.skips_bad_records ? 4096 : 1;
  do {
    if (block_.rows.batch) {
      convert_next_row(context);
    } else {
      convert_next(context);
    }
  } while (!is_finished() && outcome_.converted.bytes() < kPartBytes &&
           outcome_.bad_records.size() < most_bad_records && !is_cancelled());
  return true;
}

void BlockJob::on_return(std::exception_ptr error) noexcept {
  outcome_.error = std::move(error);
  on_return_(*this);
}

void BlockJob::convert_next(core::TaskContext& context) {
  const RecordSyntax& syntax = block_.source->syntax;
  char* const begin = block_.text.data() + done_;
  const std::string_view rest(begin, block_.text.size() - done_);
  const std::string_view whole = rest.substr(0, syntax.record_size(rest));
  const std::string_view record = syntax.without_ending(whole);
  // An array's record starts after the space before it. All is counted before it is overwritten.
  const std::size_t space =
      syntax.is_array ? std::min(whole.find_first_not_of(kJsonSpace), whole.size()) : 0;
  const std::uint64_t first_line = outcome_.lines + syntax.count_lines(whole.substr(0, space));
  const std::uint64_t line_breaks =
      syntax.is_by_line() ? 0
                          : syntax.count_lines(record.substr(std::min(space, record.size()))) +
                                block_.oversized_line_breaks;
  const std::size_t records_before = outcome_.converted.rows.rows_of_records.size();
  try {
    if (block_.is_oversized || record.size() > rules_.max_record_bytes) refuse_size();
    if (syntax.format == InputFormat::kFiles || syntax.is_array ||
        !config::trimmed(record).empty()) {
      converter_->convert({*block_.source, {begin + space, record.size() - space}}, context,
                          outcome_.converted);
    }
    if (outcome_.converted.rows.rows_of_records.size() == records_before) ++outcome_.blank_records;
  } catch (const InputError& error) {
    outcome_.bad_records.push_back({first_line, line_breaks + 1, outcome_.records, error.what()});
  }
  done_ += whole.size();
  outcome_.text_bytes += whole.size();
  outcome_.lines = first_line + line_breaks + (syntax.is_array ? 0 : 1);
  ++outcome_.records;
}

void BlockJob::convert_next_row(core::TaskContext& context) {
  const RowBatch& batch = *block_.rows.batch;
  const std::size_t bytes = batch.bytes(done_);
  try {
    if (bytes > rules_.max_record_bytes) refuse_size();
    converter_->convert({*block_.source, {}, &batch, done_}, context, outcome_.converted);
    RowBlock& rows = outcome_.converted.rows;
    rows.source_file = block_.source->file->number;
    rows.source_rows.push_back(block_.rows.rows_before + done_);
  } catch (const InputError& error) {
    outcome_.bad_records.push_back({0, 1, outcome_.records, error.what()});
  }
  ++done_;
  outcome_.text_bytes += bytes;
  ++outcome_.records;
}

void BlockJob::refuse_size() const {
  throw InputError("the record is larger than --max-record-bytes (" +
                   config::format_size(rules_.max_record_bytes) + ")");
}

}  // namespace tokserve::bulk
