#pragma once

#include <memory>
#include <span>
#include <string>

#include "bulk/output_set.hpp"
#include "bulk/row_block.hpp"
#include "bulk/run_state.hpp"
#include "tokenizers/encoding/options.hpp"
#include "tokenizers/tokenizer.hpp"

namespace tokserve::bulk {

// Writes blocks of columns in some format. One thread makes the calls, in the order of the rows.
// Where one block ends and the next begins must not show in the output. It throws BulkError.
class RowSink {
 public:
  virtual ~RowSink() = default;

  // The block has at least one row.
  virtual void store(const RowBlock& block) = 0;
  virtual void complete() {}

  // Saves or restores what it knows of the rows so far. Its files are seen to by their OutputSet.
  virtual void carry(RunState& /*state*/) {}
};

struct ArrowOutput;

// Where a format's files go. Its maker adds them to the set, and throws SettingsError for what the
// format cannot hold.
struct RowDestination {
  OutputSet& outputs;
  const std::string& path;
  std::span<const std::string> kept;
  const ArrowOutput* arrow = nullptr;  // Null unless it is Parquet or Arrow.
};

// `padding` must outlive it, and be final before it is complete.
[[nodiscard]] std::unique_ptr<RowSink> make_npy_sink(const RowDestination& to,
                                                     const RowLayout& layout,
                                                     const tokenizers::Padding& padding);
// The arrays of that, but for the ids and their bounds, as PATH.KEY.npy.
[[nodiscard]] std::unique_ptr<RowSink> make_side_arrays_sink(const RowDestination& to,
                                                             const RowLayout& layout);
// The path ends in ".bin".
[[nodiscard]] std::unique_ptr<RowSink> make_megatron_sink(const RowDestination& to,
                                                          const RowLayout& layout,
                                                          const tokenizers::Tokenizer& tokenizer);
[[nodiscard]] std::unique_ptr<RowSink> make_datatrove_sink(const RowDestination& to,
                                                           const RowLayout& layout,
                                                           const tokenizers::Tokenizer& tokenizer,
                                                           std::string tokenizer_name);
[[nodiscard]] std::unique_ptr<RowSink> make_packed_json_sink(const RowDestination& to,
                                                             const RowLayout& layout);

}  // namespace tokserve::bulk
