#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tokenizers/formats/formats.hpp"

// How a tokenizer's file is found in a folder. Its name never says how it is read.
namespace tokserve::tokenizers {

// Those of all formats, the best first, which is tokenizer.json.
[[nodiscard]] std::span<const std::string_view> usual_names();

// Only a listing of the folder shows whether it has such a file.
[[nodiscard]] inline bool is_pattern(std::string_view usual_name) noexcept {
  return usual_name.find('*') != std::string_view::npos;
}

// The best of usual_names() that a path or an address ends in, or empty.
[[nodiscard]] std::string_view usual_name_of(std::string_view path);
// The first format that has this usual name, or null.
[[nodiscard]] const TokenizerFormat* format_with_name(std::string_view usual_name);

// Those of a folder's files that have the best of the usual names, sorted.
[[nodiscard]] std::vector<std::string> best_named(std::span<const std::string> names);

// Throws the LoadError for a folder in which those are several.
[[noreturn]] void refuse_several(std::span<const std::string> names, std::string_view source);

}  // namespace tokserve::tokenizers
