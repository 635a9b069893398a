#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "bulk/output_set.hpp"
#include "bulk/record_converter.hpp"
#include "bulk/record_fields.hpp"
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

  // Appends to BlockOutput::files. Any number of workers call it at once.
  virtual void write(const EncodedRecord& record, std::span<Output> files) const = 0;

  // One thread calls these, in order. They throw BulkError.
  virtual void store(const BlockOutput& converted) = 0;
  virtual void complete() {}
  [[nodiscard]] virtual std::string summary() const { return {}; }
};

// Where a format's files go. Its maker adds them to the set, and throws SettingsError for what the
// format cannot hold.
struct RowDestination {
  OutputSet& outputs;
  const std::string& path;
  std::span<const std::string> kept;
};

[[nodiscard]] std::unique_ptr<RowFormat> make_json_lines_format(
    const RowDestination& to, const core::RequestOptions& options);
// It writes what is `asked` for by name, and not what the model's defaults add. `padding` must
// outlive it, and be final before it is complete.
[[nodiscard]] std::unique_ptr<RowFormat> make_npy_format(const RowDestination& to,
                                                         const core::RequestOptions& asked,
                                                         const tokenizers::Padding& padding);
[[nodiscard]] std::unique_ptr<RowFormat> make_counts_format(const RowDestination& to,
                                                            std::optional<std::size_t> limit);
// For people. It needs tokens and offsets.
[[nodiscard]] std::unique_ptr<RowFormat> make_token_table_format(const RowDestination& to);

}  // namespace tokserve::bulk
