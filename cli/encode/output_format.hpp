#pragma once

#include <memory>

#include "bulk/output_set.hpp"
#include "bulk/packing.hpp"
#include "bulk/record_encoder.hpp"
#include "bulk/row_format.hpp"
#include "cli/encode/encode_flags.hpp"

namespace tokserve::cli {

// The format that the flags ask for, with its files added to `outputs`. `asked` are the options
// without the model's defaults. `packing` may be null; it and `setup` must outlive the format.
// Throws SettingsError or BulkError.
[[nodiscard]] std::unique_ptr<bulk::RowFormat> make_row_format(
    const EncodeFlags& flags, const core::RequestOptions& asked,
    const bulk::RecordEncoder::Setup& setup, bulk::Packing* packing,
    const bulk::RowDestination& to);

}  // namespace tokserve::cli
