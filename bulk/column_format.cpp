#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "bulk/row_format.hpp"
#include "core/json/column_layout.hpp"

namespace tokserve::bulk {
namespace {

class ColumnFormat final : public RowFormat {
 public:
  ColumnFormat(RowLayout layout, std::unique_ptr<RowSink> sink)
      : layout_(std::move(layout)), sink_(std::move(sink)) {}

  void write(const EncodedRecord& record, BlockOutput& out) const override {
    RowBlock& block = out.rows;
    block.columns.resize(layout_.columns.size());
    const tokenizers::EncodedBatch& batch = record.batch;
    for (const tokenizers::EncodedBatch::Row& row : batch.rows()) {
      batch.for_each_run(row, [&](const tokenizers::Run& run) { append_run(block, batch, run); });
    }
    block.truncated.push_back(batch.rows()[0].truncated ? 1 : 0);
    if (!layout_.has_kept) return;
    block.kept.push_back('{');
    record.fields.append_kept(block.kept);
    block.kept.pop_back();
    append(block.kept, "}\n");
  }

  void store(const BlockOutput& converted) override {
    if (!converted.rows.row_lengths.empty()) sink_->store(converted.rows);
  }
  void complete() override { sink_->complete(); }
  void carry(RunState& state) override { sink_->carry(state); }

 private:
  void append_run(RowBlock& block, const tokenizers::EncodedBatch& batch,
                  const tokenizers::Run& run) const {
    for (std::size_t i = 0; i < layout_.columns.size(); ++i) {
      const core::Column& column = *layout_.columns[i];
      if (column.type != core::Column::Type::kString) {
        core::append_run_as_integers(block.columns[i], column, batch, run, sizeof(std::int32_t));
        continue;
      }
      for (std::size_t index = 0; index < run.size; ++index) {
        const std::string_view token = core::columns::token(batch, run, index);
        append(block.columns[i], token);
        block.token_sizes.push_back(static_cast<std::uint32_t>(token.size()));
      }
    }
  }

  RowLayout layout_;
  std::unique_ptr<RowSink> sink_;
};

}  // namespace

std::unique_ptr<RowFormat> make_column_format(RowLayout layout, std::unique_ptr<RowSink> sink) {
  return std::make_unique<ColumnFormat>(std::move(layout), std::move(sink));
}

}  // namespace tokserve::bulk
