#pragma once

#include <optional>

#include "bulk/input_files.hpp"
#include "core/chunk_options.hpp"

namespace tokserve::bulk {

// What kind of document the file's name promises, looking past ".gz" and ".zst". Nothing for a file
// of records, or a name that is not known.
[[nodiscard]] std::optional<core::ChunkFormat> document_format(const InputFile& file);

}  // namespace tokserve::bulk
