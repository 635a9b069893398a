#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/output.hpp"
#include "bulk/record_converter.hpp"
#include "bulk/record_fields.hpp"
#include "core/json/id_rows.hpp"
#include "tokenizers/tokenizer.hpp"

namespace tokserve::bulk {

// Gives what POST /detokenize does for a list of ids, or for a list of such lists.
class RecordDecoder final : public RecordConverter {
 public:
  // What it refers to must outlive the decoder.
  struct Setup {
    const tokenizers::Tokenizer& tokenizer;
    std::span<const std::string> columns;  // The ids, and those kept.
    bool skips_special_tokens = false;
    bool writes_plain_text = false;      // And not JSON Lines.
    bool has_line_for_each_row = false;  // And not a list of texts for a list of lists.
    tokenizers::Kernel kernel = tokenizers::Kernel::kScalar;
  };

  explicit RecordDecoder(const Setup& setup);

  void convert(const Record& record, core::TaskContext& context, BlockOutput& out) override;

 private:
  void append_object(Output& out, std::span<const std::string> texts, bool is_batch) const;

  Setup setup_;
  RecordFields fields_;
  core::IdRows rows_;
  std::vector<std::string> texts_;
};

}  // namespace tokserve::bulk
