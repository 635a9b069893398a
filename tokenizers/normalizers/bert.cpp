#include "tokenizers/normalizers/bert.hpp"

#include <algorithm>
#include <utility>

#include "tokenizers/kernels/prefix_filter.hpp"
#include "tokenizers/normalizers/character_map.hpp"
#include "tokenizers/normalizers/unicode_form.hpp"
#include "tokenizers/unicode/normalization_data.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::tokenizers {
namespace {

// No rule of these two acts on what another wrote, so they can share a pass.
CharacterRules cleaning_rules(const BertNormalizerOptions& options) {
  CharacterRules rules;
  if (options.clean_text) {
    rules.replace(unicode::whitespace(), U" ");
    rules.remove(unicode::bert_removed());
  }
  if (options.handle_chinese_chars) rules.set_apart_by_spaces(unicode::bert_chinese());
  return rules;
}

CharacterRules with_folding(CharacterRules rules, const BertNormalizerOptions& options) {
  if (options.strip_accents) rules.remove(unicode::bert_accents());
  if (options.lowercase) rules.lowercase();
  return rules;
}

void add_stripping_steps(const BertNormalizerOptions& options, Kernel kernel, Normalizers& steps) {
  steps.push_back(make_character_map(cleaning_rules(options), kernel));
  steps.push_back(make_unicode_form(UnicodeForm::kNfd, kernel));
  steps.push_back(make_character_map(with_folding({}, options), kernel));
}

// Those three steps in one pass. NFD looks past a character only to put marks in order, which
// cannot show once they are stripped; a text with one of the few marks that stay takes the steps.
class AccentStripper final : public Normalizer {
 public:
  AccentStripper(const BertNormalizerOptions& options, Kernel kernel) : lasting_marks_(kernel) {
    add_stripping_steps(options, kernel, steps_);
    const NormalizationData data(false);
    const CharacterRules cleaning = cleaning_rules(options);
    const CharacterRules folding = with_folding({}, options);
    const auto is_mark = [&](char32_t code) { return data.combining_class(code) != 0; };
    const auto lasts = [&](char32_t code) {
      return is_mark(code) && folding.rule(code) != CharacterRules::kRemove;
    };

    CharacterRules rules = with_folding(cleaning, options);
    std::u32string marks;
    for (const char32_t code : data.notable()) {
      std::u32string parts;
      for (const char32_t cleaned : cleaning.applied_to({&code, 1})) {
        const std::u32string_view decomposition = data.decomposition(cleaned);
        parts += decomposition.empty() ? std::u32string_view(&cleaned, 1) : decomposition;
      }
      const std::u32string folded = folding.applied_to(parts);
      if (folded != rules.applied_to({&code, 1})) rules.replace(CodePointSet::of(code), folded);
      if (std::ranges::any_of(parts, lasts)) lasting_marks_.add_characters(code, code + 1);
      if (!parts.empty() && is_mark(parts[0])) marks += code;
    }
    map_ = make_character_map(std::move(rules), kernel);
    joining_ = CodePointSet::of(marks);
    if (options.clean_text) joining_ |= unicode::bert_removed();
  }

  Outcome apply(const TextView& text, Edges edges, TextBuffer& out) const override {
    if (PrefixFilter::Search(lasting_marks_, text).next(0) == text.size()) {
      return map_->apply(text, edges, out);
    }
    TextBufferPair buffers;
    const TextView result = normalize(steps_, text, edges, out.tracks_origins(), buffers).text;
    out.copy(result, 0, result.size());
    return Outcome::kWritten;
  }

  [[nodiscard]] bool separates(char32_t /*before*/, char32_t after) const override {
    return !joining_.contains(after);
  }

 private:
  NormalizerPtr map_;
  Normalizers steps_;
  PrefixFilter lasting_marks_;
  CodePointSet joining_;  // A run of marks can go on with or across these.
};

}  // namespace

void add_bert_normalizer(const BertNormalizerOptions& options, Kernel kernel, bool tuned,
                         Normalizers& steps) {
  if (!options.strip_accents) {
    steps.push_back(make_character_map(with_folding(cleaning_rules(options), options), kernel));
  } else if (tuned) {
    steps.push_back(std::make_unique<AccentStripper>(options, kernel));
  } else {
    add_stripping_steps(options, kernel, steps);
  }
}

}  // namespace tokserve::tokenizers
