#include "bulk/line_output.hpp"

#include <cstddef>
#include <cstdint>

#include "bulk/arrow/arrow_sink.hpp"

namespace tokserve::bulk {

LineOutput::LineOutput(const RowDestination& to, const std::vector<JsonType>& own_types) {
  if (to.arrow == nullptr) {
    file_ = &to.outputs.add(to.path);
  } else {
    sink_ = make_arrow_sink(to, {}, own_types);
  }
}

void LineOutput::store(const BlockOutput& converted) {
  if (!sink_) return file_->append(view(converted.text));
  if (converted.text.empty()) return;
  // To the sink, each line is a record without tokens.
  const RowBlock& printed = converted.rows;
  rows_.clear();
  rows_.kept.append(converted.text);
  rows_.source_file = printed.source_file;
  for (std::size_t record = 0; record < printed.rows_of_records.size(); ++record) {
    for (std::uint32_t row = 0; row < printed.rows_of_records[record]; ++row) {
      rows_.rows_of_records.push_back(1);
      rows_.row_lengths.push_back(0);
      if (!printed.source_rows.empty()) rows_.source_rows.push_back(printed.source_rows[record]);
    }
  }
  sink_->store(rows_);
}

void LineOutput::complete() {
  if (sink_) sink_->complete();
}

void LineOutput::carry(RunState& state) {
  if (sink_) sink_->carry(state);
}

}  // namespace tokserve::bulk
