#pragma once

#include <string_view>

#include "base/errors.hpp"
#include "tokenizers/formats/model_files.hpp"

// What the readers of a model's files share, whatever the format.
namespace tokserve::tokenizers {

[[nodiscard]] inline std::string_view without_bom(std::string_view text) noexcept {
  constexpr std::string_view kBom = "\uFEFF";
  return text.starts_with(kBom) ? text.substr(kBom.size()) : text;
}

// Why the bytes are not the file's text in UTF-8, with the cure, if their start shows it.
// Otherwise it is empty.
[[nodiscard]] inline std::string_view fault_at_start(std::string_view bytes) noexcept {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    return "it is in UTF-16; save it as UTF-8";
  }
  if (without_bom(bytes).starts_with("version https://git-lfs")) {
    return "it is a Git LFS pointer, not the file itself; run `git lfs pull`";
  }
  return {};
}

// Gives what read() gives, and names the file in any LoadError.
template <typename Read>
auto in_file(const ModelFile& file, Read read) {
  try {
    return read();
  } catch (const LoadError& error) {
    throw LoadError(file.name + ": " + error.what());
  }
}

}  // namespace tokserve::tokenizers
