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

void read_head(std::string& content, std::size_t most_bytes, const ReadMore& read_more) {
  const auto head_size = format_of_start(content).head_size;
  for (bool has_ended = false;;) {
    std::size_t needed = 0;
    try {
      needed = head_size(content);
    } catch (const LoadError&) {
      return;
    }
    if (needed <= content.size()) return content.resize(needed);
    if (has_ended) return;
    if (needed > most_bytes) {
      throw LoadError("its metadata claims to be larger than " + std::to_string(most_bytes / kMiB) +
                      " MiB, which is the limit");
    }
    // A step never goes by a length that the file claims, but by what it has proved to hold.
    const std::size_t had = content.size();
    const std::size_t step = std::max(kMiB, had / 4);
    read_more(content, step);
    has_ended = content.size() < had + step;
  }
}

}  // namespace tokserve::tokenizers
