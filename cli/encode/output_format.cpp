#include "cli/encode/output_format.hpp"

#include <cstdint>
#include <utility>

#include "bulk/arrow/arrow_sink.hpp"

namespace tokserve::cli {
namespace {

// A file of arrays has what flags ask for by name, and not what the model's defaults add.
bulk::RowLayout layout_of_columns(const EncodeFlags& flags, core::RequestOptions asked,
                                  const bulk::RecordEncoder::Setup& setup,
                                  const bulk::Packing* packing) {
  if (setup.model.tokenizer().id_limit() > tokenizers::TokenId{INT32_MAX}) {
    throw config::SettingsError("this model's ids are too large for 32-bit integers");
  }
  asked.return_overflowing_tokens = setup.options.return_overflowing_tokens;
  // A table has the columns that JSON Lines would.
  const bool is_table = flags.arrow_format || flags.chosen_format() == EncodeFormat::kJsonLines;
  if (is_table && packing == nullptr) asked = setup.options;
  // Without padding, a mask would only keep a trainer from telling a row's documents apart.
  if (is_table && packing != nullptr &&
      packing->padding.strategy != tokenizers::Padding::Strategy::kNone) {
    asked.return_attention_mask = setup.options.return_attention_mask;
  }
  return bulk::RowLayout::of(asked, !flags.kept.empty());
}

bulk::RowLayout packed_layout(bulk::RowLayout layout, const EncodeFlags& flags) {
  layout.is_packed = true;
  layout.has_windows = false;  // Each is packed as a document.
  if (flags.returns_position_ids) layout.columns.push_back(&bulk::kPositionIds);
  return layout;
}

std::unique_ptr<bulk::RowSink> make_sink(EncodeFormat format, const bulk::RowDestination& to,
                                         const bulk::RowLayout& layout, const core::Model& model,
                                         const tokenizers::Padding& padding) {
  if (to.arrow != nullptr) return bulk::make_arrow_sink(to, layout);
  switch (format) {
    case EncodeFormat::kJsonLines: return bulk::make_packed_json_sink(to, layout);
    case EncodeFormat::kMegatron: return bulk::make_megatron_sink(to, layout, model.tokenizer());
    case EncodeFormat::kDatatrove:
      return bulk::make_datatrove_sink(to, layout, model.tokenizer(), model.source());
    default: return bulk::make_npy_sink(to, layout, padding);
  }
}

}  // namespace

std::unique_ptr<bulk::RowFormat> make_row_format(const EncodeFlags& flags,
                                                 const core::RequestOptions& asked,
                                                 const bulk::RecordEncoder::Setup& setup,
                                                 bulk::Packing* packing,
                                                 const bulk::RowDestination& to) {
  const EncodeFormat format = flags.chosen_format();
  if (format == EncodeFormat::kJsonLines && packing == nullptr) {
    return bulk::make_json_lines_format(to, setup.options);
  }
  if (format == EncodeFormat::kTokens) return bulk::make_token_table_format(to);
  if (format == EncodeFormat::kCounts) {
    return bulk::make_counts_format(to,
                                    asked.max_length ? asked.max_length : setup.model.max_length());
  }
  bulk::RowLayout layout = layout_of_columns(flags, asked, setup, packing);
  if (to.arrow != nullptr && to.arrow->kept_sources) layout.has_kept = false;
  if (packing == nullptr) {
    return bulk::make_column_format(layout,
                                    make_sink(format, to, layout, setup.model, setup.plan.padding));
  }
  const bulk::RowLayout packed = packed_layout(layout, flags);
  std::unique_ptr<bulk::RowSink> sink =
      make_sink(format, to, packed, setup.model, packing->padding);
  return bulk::make_column_format(layout, bulk::make_packer(*packing, packed, std::move(sink)));
}

}  // namespace tokserve::cli
