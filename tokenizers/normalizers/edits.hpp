#pragma once

#include <string>

#include "tokenizers/normalizers/normalizer.hpp"
#include "tokenizers/patterns/pattern.hpp"

namespace tokserve::tokenizers {

// The normalizers Strip, Prepend, Replace and ByteLevel, which need no table of characters.
[[nodiscard]] NormalizerPtr make_strip(bool left, bool right);
[[nodiscard]] NormalizerPtr make_prepend(std::string prefix);
[[nodiscard]] NormalizerPtr make_replace(PatternPtr pattern, std::string replacement);
[[nodiscard]] NormalizerPtr make_byte_level_normalizer();

// Appends `text` with each byte spelled as a letter of the byte-level alphabet.
void spell_bytes(const TextView& text, TextBuffer& out);

}  // namespace tokserve::tokenizers
