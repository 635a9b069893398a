#pragma once

#include <optional>
#include <span>
#include <vector>

#include "bulk/arrow/arrow_sink.hpp"
#include "bulk/input_files.hpp"
#include "cli/bulk/bulk_flags.hpp"

// What a run settles about its files before it loads the model.
namespace tokserve::cli {

// Takes the files of `inputs`. With --input-format parquet or arrow, a folder stands for those that
// are either, whatever their names, and the others are passed over.
[[nodiscard]] std::vector<bulk::InputFile> numbered_files(bulk::InputList& inputs,
                                                          const bulk::ReadOptions& reading);

[[nodiscard]] bool is_arrow_file(const bulk::InputFile& file);

// Throws BulkError if an input or the output needs pyarrow, and there is none. Nothing for an
// output of another format.
[[nodiscard]] std::optional<bulk::ArrowOutput> load_arrow_if_needed(
    const BulkFlags& flags, std::span<const bulk::InputFile> files);

}  // namespace tokserve::cli
