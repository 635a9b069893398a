#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "tokenizers/patterns/pattern.hpp"
#include "tokenizers/unicode/code_point_set.hpp"

namespace tokserve::tokenizers {

struct TranslatedRegex {
  // For PCRE2_MULTILINE, with LF as the newline. A callout follows each repeat that can run long.
  std::string pcre;
  // A match may depend on text outside it: anchors, look-around, or parts that never backtrack.
  bool depends_on_context = false;
  bool has_back_reference = false;
  std::optional<CharacterRun> run;  // If the whole regex is no more than that.
};

// Spells a set of characters as one PCRE2 atom.
using SetSpeller = std::function<std::string(const CodePointSet&)>;

// Translates from either syntax. Every character and class goes through `spell`, with case
// already folded, so nothing rests on PCRE2's version of Unicode. Throws LoadError.
[[nodiscard]] TranslatedRegex translate_regex(std::string_view source, RegexSyntax syntax,
                                              const SetSpeller& spell);

}  // namespace tokserve::tokenizers
