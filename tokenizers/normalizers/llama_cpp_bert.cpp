#include "tokenizers/normalizers/llama_cpp_bert.hpp"

#include <string>
#include <utility>

#include "tokenizers/normalizers/character_map.hpp"
#include "tokenizers/unicode/normalization_data.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::tokenizers::llama_cpp {
namespace {

// The rules so far then apply to that character.
void keep_first_of_decompositions(CharacterRules& rules) {
  const CharacterRules then = rules;
  const NormalizationData data(false);
  for (const char32_t code : data.notable()) {
    if (const auto parts = data.decomposition(code); !parts.empty())
      rules.replace(CodePointSet::of(code), then.applied_to(parts.substr(0, 1)));
  }
}

}  // namespace

NormalizerPtr make_bert_normalizer(bool lowercase, bool strip_accents, Kernel kernel) {
  using unicode::property;
  const CodePointSet known = property("Age=15.1");
  CharacterRules rules;
  for (const auto& mapping : unicode::lowercase_mappings()) {
    if (lowercase && known.contains(mapping.from))
      rules.replace(CodePointSet::of(mapping.from), mapping.to().substr(0, 1));
  }
  const CodePointSet controls = property("Cc") | property("Cf") | property("Co");
  rules.remove((controls & known & ~unicode::whitespace()) | CodePointSet::of(U'\uFFFD'));
  if (strip_accents) {
    // The one character that decomposes and is newer than NormalizationData is a mark too.
    rules.remove(property("M") & known);
    keep_first_of_decompositions(rules);
  }
  return make_character_map(std::move(rules), kernel);
}

CodePointSet lone_characters() {
  using unicode::property;
  return (property("P") & property("Age=15.1")) | (property("S") & CodePointSet::range(0, 0x7F)) |
         unicode::bert_chinese();
}

}  // namespace tokserve::tokenizers::llama_cpp
