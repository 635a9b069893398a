#pragma once

#include <filesystem>

#include "tokenizers/formats/model_files.hpp"

namespace tokserve::tokenizers {

// The whole file, or its head if its content is of a format that has one. Throws LoadError.
[[nodiscard]] ModelFile read_model_file(const std::filesystem::path& path);

}  // namespace tokserve::tokenizers
