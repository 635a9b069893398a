#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "bulk/record_converter.hpp"
#include "bulk/record_fields.hpp"
#include "bulk/row_sink.hpp"
#include "core/encode_task.hpp"

namespace tokserve::bulk {

// One record, as a request for a single text and its result.
struct EncodedRecord {
  const core::EncodeRequest& request;
  const tokenizers::EncodedBatch& batch;
  const RecordFields& fields;
};

// One of the outputs of `encode`. docs/bulk.md defines them, and releases must keep them.
class RowFormat {
 public:
  virtual ~RowFormat() = default;

  // Appends all but the lengths. Any number of workers call it at once.
  virtual void write(const EncodedRecord& record, BlockOutput& out) const = 0;

  // One thread calls these, in order. They throw BulkError.
  virtual void store(const BlockOutput& converted) = 0;
  virtual void complete() {}
  virtual void carry(RunState& /*state*/) {}  // As a RowSink does.
  [[nodiscard]] virtual std::string summary() const { return {}; }
};

// The workers lay out the columns of `layout`, and the sink gets them.
[[nodiscard]] std::unique_ptr<RowFormat> make_column_format(RowLayout layout,
                                                            std::unique_ptr<RowSink> sink);

// The workers print these.
[[nodiscard]] std::unique_ptr<RowFormat> make_json_lines_format(
    const RowDestination& to, const core::RequestOptions& options);
[[nodiscard]] std::unique_ptr<RowFormat> make_counts_format(const RowDestination& to,
                                                            std::optional<std::size_t> limit);
// For people. It needs tokens and offsets.
[[nodiscard]] std::unique_ptr<RowFormat> make_token_table_format(const RowDestination& to);

}  // namespace tokserve::bulk
