#pragma once

#include <cstddef>
#include <span>

#include "bulk/record_converter.hpp"
#include "bulk/record_fields.hpp"
#include "bulk/row_format.hpp"
#include "core/encode_plan.hpp"
#include "core/encode_task.hpp"

namespace tokserve {

// Encodes each record as POST /tokenize does a single text, so no record depends on its neighbours.
class RecordEncoder final : public RecordConverter {
 public:
  // What all encoders of a run share. It must outlive them.
  struct Setup {
    Model& model;
    RequestOptions options;
    EncodePlan plan;
    std::span<const std::string> columns;  // The text, its pair if it has one, and those kept.
    bool has_pairs = false;
    Kernel kernel = Kernel::kScalar;
  };

  // Without a format it gives only the lengths.
  RecordEncoder(const Setup& setup, const RowFormat* format);

  void convert(const RecordSource& source, std::span<char> record, Instance& instance,
               WordCache& cache, BlockOutput& out) override;

 private:
  [[nodiscard]] BatchInput::Sequence read_sequence(std::size_t column);

  const Setup& setup_;
  const RowFormat* format_;
  RecordFields fields_;
  EncodeRequest request_;
  EncodeTask task_;
};

}  // namespace tokserve
