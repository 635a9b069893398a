#include "tokenizers/formats/file_head.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "tokenizers/formats/formats.hpp"

namespace tokserve::tokenizers {
namespace {

const TokenizerFormat& format_of_start(std::string_view start) {
  return format_of({.tokenizer = {"", std::string(start.substr(0, kTellingBytes))}});
}

}  // namespace

bool has_head(std::string_view start) { return format_of_start(start).head_size != nullptr; }

std::size_t cut_to_head(std::string& start) {
  std::size_t needed = 0;
  try {
    needed = format_of_start(start).head_size(start);
  } catch (const LoadError&) {
    return 0;
  }
  if (needed > start.size()) return std::max({needed - start.size(), kMiB, start.size() / 8});
  start.resize(needed);
  return 0;
}

}  // namespace tokserve::tokenizers
