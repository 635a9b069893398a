#pragma once

#include <cstdint>
#include <vector>

#include "tokenizers/compile/load_options.hpp"
#include "tokenizers/pre_tokenizers/pre_tokenizer.hpp"
#include "tokenizers/spec.hpp"

namespace tokserve::tokenizers {

// A pre-tokenizer stage, with what the planning of a pipeline needs to know of it.
struct Stage {
  enum class Role : std::uint8_t {
    kSplit,            // Any split but the next three.
    kSplitAtSpaces,    // A Split whose pattern is one space.
    kWhitespaceSplit,  // It removes whitespace.
    kMetaspaceSplit,   // A piece starts at each space or marker.
    kPrefix,           // It may put a space before each piece.
    kPrefixAtStart,    // The same, but only at the text's start, so it looks at origins.
    kSpaceMarker,      // It spells each space as `marker`.
    kByteSpeller,      // It spells each byte in the byte-level alphabet.
  };

  PreTokenizerPtr code;
  Role role = Role::kSplit;
  char32_t marker = ' ';  // With kSpaceMarker.
};

// A pre-tokenizer may come to several stages, and a known chain of them to one. Throws LoadError.
[[nodiscard]] std::vector<Stage> compile_stages(
    const spec::Steps<spec::PreTokenizer>& pre_tokenizers, const LoadOptions& options);

}  // namespace tokserve::tokenizers
