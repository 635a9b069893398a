#pragma once

#include <memory>
#include <span>
#include <string>

#include "bulk/arrow/arrow_library.hpp"
#include "bulk/record_source.hpp"
#include "bulk/row_reader.hpp"

// The records of Parquet and Arrow files.
namespace tokserve::bulk {

[[nodiscard]] std::unique_ptr<RowReader> open_arrow_rows(const InputPart& part,
                                                         const ReadOptions& options);

// Opens each file, and throws BulkError unless all have these columns in types that fit together.
[[nodiscard]] std::unique_ptr<KeptSources> kept_sources(std::span<const InputFile> files,
                                                        std::span<const std::string> kept,
                                                        ArrowLibrary& library);

}  // namespace tokserve::bulk
