#pragma once

#include <cstddef>
#include <span>

#include "bulk/conversation_columns.hpp"
#include "bulk/record_converter.hpp"
#include "bulk/record_fields.hpp"
#include "bulk/row_format.hpp"
#include "core/encode_plan.hpp"
#include "core/encode_task.hpp"

namespace tokserve::bulk {

// Encodes each record as POST /tokenize does a single text or conversation, so no record depends on
// its neighbours.
class RecordEncoder final : public RecordConverter {
 public:
  // What all encoders of a run share. It must outlive them.
  struct Setup {
    core::Model& model;
    core::RequestOptions options;
    core::EncodePlan plan;
    std::span<const std::string> columns;  // The text, its pair if it has one, and those kept.
    bool has_pairs = false;
    tokenizers::Kernel kernel = tokenizers::Kernel::kScalar;
    const ConversationColumns* conversations = nullptr;  // Or else the records are texts.
  };

  // Without a format it gives only the lengths.
  RecordEncoder(const Setup& setup, const RowFormat* format);

  void convert(const Record& record, core::TaskContext& context, BlockOutput& out) override;

 private:
  [[nodiscard]] const tokenizers::EncodedBatch& encode_text(core::TaskContext& context);
  [[nodiscard]] const tokenizers::EncodedBatch& encode_conversation(core::TaskContext& context);
  void count_if_unlabelled(const tokenizers::EncodedBatch& batch, BlockOutput& out) const;
  [[nodiscard]] tokenizers::BatchInput::Sequence read_sequence(std::size_t column);

  const Setup& setup_;
  const RowFormat* format_;
  RecordFields fields_;
  core::ConversationReader conversation_reader_;
  core::EncodeRequest request_;
  core::EncodeTask task_;
};

}  // namespace tokserve::bulk
