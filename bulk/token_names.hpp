#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bulk/record_syntax.hpp"

// What the names of the files that `encode` writes say.
namespace tokserve::bulk {

// Of a file of ids. A .bin is one only beside its .idx.
[[nodiscard]] std::optional<InputFormat> token_format_of(const std::string& path);

// The file of ids that this one belongs to, if that is there: ids.npy for ids.bounds.npy.
[[nodiscard]] std::optional<std::string> token_file_beside(const std::string& path);

// Those that may be read along with a file of that format.
[[nodiscard]] std::vector<std::string> files_read_beside(const std::string& path,
                                                         std::optional<InputFormat> format);

// A prefix or an index becomes its file of ids. The other files of one that is named go, since a
// shell's pattern brings them along.
[[nodiscard]] std::vector<std::string> with_token_files(std::span<const std::string> arguments);

}  // namespace tokserve::bulk
