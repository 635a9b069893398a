#include "tokenizers/normalizers/bert.hpp"

#include <utility>

#include "tokenizers/normalizers/character_map.hpp"
#include "tokenizers/normalizers/unicode_form.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve {

void add_bert_normalizer(const BertNormalizerOptions& options, Kernel kernel, Normalizers& steps) {
  // No rule here acts on what another wrote, so neighbouring ones share a pass.
  CharacterRules rules;
  if (options.clean_text) {
    rules.replace(unicode::whitespace(), U" ");
    rules.remove(unicode::bert_removed());
  }
  if (options.handle_chinese_chars) rules.set_apart_by_spaces(unicode::bert_chinese());
  if (options.strip_accents) {
    steps.push_back(make_character_map(std::exchange(rules, {}), kernel));
    steps.push_back(make_unicode_form(UnicodeForm::kNfd, kernel));
    rules.remove(unicode::bert_accents());
  }
  if (options.lowercase) rules.lowercase();
  steps.push_back(make_character_map(std::move(rules), kernel));
}

}  // namespace tokserve
