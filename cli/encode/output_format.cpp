#include "cli/encode/output_format.hpp"

#include <cstdint>
#include <utility>

#include "bulk/arrow/arrow_sink.hpp"

namespace tokserve::cli {
namespace {

// A file of arrays has what flags ask for by name, and not what the model's defaults add.
bulk::RowLayout layout_of_columns(const EncodeFlags& flags, core::RequestOptions asked,
                                  const bulk::RecordEncoder::Setup& setup) {
  if (setup.model.tokenizer().id_limit() > tokenizers::TokenId{INT32_MAX}) {
    throw config::SettingsError("this model's ids are too large for 32-bit integers");
  }
  asked.return_overflowing_tokens = setup.options.return_overflowing_tokens;
  return bulk::RowLayout::of(asked, !flags.kept.empty());
}

std::unique_ptr<bulk::RowSink> make_sink(EncodeFormat /*format*/, const bulk::RowDestination& to,
                                         const bulk::RowLayout& layout,
                                         const bulk::RecordEncoder::Setup& setup) {
  if (to.arrow != nullptr) return bulk::make_arrow_sink(to, layout);
  return bulk::make_npy_sink(to, layout, setup.plan.padding);
}

}  // namespace

std::unique_ptr<bulk::RowFormat> make_row_format(const EncodeFlags& flags,
                                                 const core::RequestOptions& asked,
                                                 const bulk::RecordEncoder::Setup& setup,
                                                 const bulk::RowDestination& to) {
  const EncodeFormat format = flags.chosen_format();
  if (format == EncodeFormat::kJsonLines) return bulk::make_json_lines_format(to, setup.options);
  if (format == EncodeFormat::kTokens) return bulk::make_token_table_format(to);
  if (format == EncodeFormat::kCounts) {
    return bulk::make_counts_format(to,
                                    asked.max_length ? asked.max_length : setup.model.max_length());
  }
  // A table has the columns that JSON Lines would.
  bulk::RowLayout layout =
      layout_of_columns(flags, to.arrow != nullptr ? setup.options : asked, setup);
  if (to.arrow != nullptr && to.arrow->kept_sources) layout.has_kept = false;
  std::unique_ptr<bulk::RowSink> sink = make_sink(format, to, layout, setup);
  return bulk::make_column_format(std::move(layout), std::move(sink));
}

}  // namespace tokserve::cli
