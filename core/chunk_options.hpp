#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "core/request_options.hpp"

namespace tokserve::core {

enum class ChunkFormat : std::uint8_t { kText, kMarkdown, kCode };

// How to chunk, as the sender gave it. plan_chunking() fills in what is absent.
struct ChunkOptions {
  std::optional<ChunkFormat> format;
  std::optional<std::size_t> max_tokens;
  std::optional<std::size_t> overlap_tokens;
  std::optional<std::string> prefix;  // Valid UTF-8.
  std::optional<std::size_t> max_chunks;
  std::optional<bool> return_input_ids;
};

// As for_each_option().
template <typename Visit>
constexpr void for_each_chunk_option(Visit visit) {
// NOLINTBEGIN(bugprone-macro-parentheses): these are names, not expressions.
#define TOKSERVE_OPTION(name, group, ...)                        \
  visit([](auto& of) -> decltype((of.name)) { return of.name; }, \
        OptionInfo{#name, OptionGroup::group, __VA_ARGS__})
  // NOLINTEND(bugprone-macro-parentheses)
  TOKSERVE_OPTION(format, kLength, "text",
                  "Where to cut: text at sentences, markdown at headings and blocks, and code at "
                  "top-level blocks");
  TOKSERVE_OPTION(max_tokens, kLength, "the model's length",
                  "The most tokens of a chunk, with the prefix and special tokens");
  TOKSERVE_OPTION(overlap_tokens, kLength, "0",
                  "The most tokens that a chunk repeats from the one before");
  TOKSERVE_OPTION(prefix, kLength, "",
                  "What you will put before each chunk; it is counted, but is not in the text");
  TOKSERVE_OPTION(max_chunks, kLength, "all", "Stops after so many chunks of each text");
  TOKSERVE_OPTION(return_input_ids, kOutput, "",
                  "Gives each chunk's ids, with the prefix and special tokens");
#undef TOKSERVE_OPTION
}

}  // namespace tokserve::core
