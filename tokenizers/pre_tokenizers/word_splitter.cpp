#include "tokenizers/pre_tokenizers/word_splitter.hpp"

#include <algorithm>
#include <array>

#include "tokenizers/kernels/table.hpp"

namespace tokserve::tokenizers {
namespace {

constexpr std::array kKnownRegexes = {
    KnownRegex{kGpt2Regex, {.shape = WordShape::kGpt2}},
    KnownRegex{kR50kRegex, {.shape = WordShape::kGpt2}, RegexSyntax::kFancyRegex},
    KnownRegex{kCl100kRegex,
               {.shape = WordShape::kLlama3, .digits = 3, .joins_final_spaces = true},
               RegexSyntax::kFancyRegex},
    KnownRegex{kLlama3Regex, {.shape = WordShape::kLlama3, .digits = 3}},
    KnownRegex{kQwenRegex, {.shape = WordShape::kLlama3, .digits = 1}},
    KnownRegex{R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?[\p{L}\p{M}]+|\p{N})"
               R"(| ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)",
               {.shape = WordShape::kLlama3, .digits = 1, .marks_are_letters = true}},
    KnownRegex{kO200kRegex, {.shape = WordShape::kO200k, .digits = 3, .marks_are_letters = true}},
    KnownRegex{R"([^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+)"
               R"(|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*)"
               R"(|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+)",
               {.shape = WordShape::kO200k,
                .digits = 1,
                .has_contractions = false,
                .marks_are_letters = true}},
    KnownRegex{
        R"([!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+)"
        "|[^\r\n\\p{L}\\p{P}\\p{S}]?[\\p{L}\\p{M}]+| ?[\\p{P}\\p{S}]+[\r\n]*"
        "|\\s*[\r\n]+|\\s+(?!\\S)|\\s+",
        {.shape = WordShape::kDeepSeek, .has_contractions = false, .marks_are_letters = true}},
};

class WordSplitter final : public Splitter {
 public:
  WordSplitter(const WordGrammar& grammar, Kernel kernel) : rules_(grammar), kernel_(kernel) {}

  [[nodiscard]] Seam seam(char32_t& before, char32_t& after) const override {
    return rules_.always_splits(before, after) ? Seam::kSplits : Seam::kUnsafe;
  }

 private:
  void split(std::string_view text, std::size_t begin, Pieces& pieces) const override {
    kernel_->split_words(rules_, text, begin, pieces.next_spans);
  }

  WordRules rules_;
  Kernel kernel_;
};

}  // namespace

std::span<const KnownRegex> known_regexes() noexcept { return kKnownRegexes; }

PreTokenizerPtr make_word_splitter(std::string_view regex, SplitBehavior behavior, bool invert,
                                   Kernel kernel, RegexSyntax syntax) {
  const auto* known = std::ranges::find(kKnownRegexes, regex, &KnownRegex::source);
  if (known == kKnownRegexes.end()) return nullptr;
  if (known->syntax == RegexSyntax::kFancyRegex && syntax != known->syntax) return nullptr;
  // Where the matches cover every text, removing what lies between them removes nothing.
  const bool keeps_words =
      behavior == SplitBehavior::kIsolated || (behavior == SplitBehavior::kRemoved && invert &&
                                               known->grammar.shape != WordShape::kDeepSeek);
  return keeps_words ? std::make_unique<WordSplitter>(known->grammar, kernel) : nullptr;
}

PreTokenizerPtr make_word_splitter(const WordGrammar& grammar, Kernel kernel) {
  return std::make_unique<WordSplitter>(grammar, kernel);
}

std::array<std::string_view, 3> known_chain() noexcept {
  return {R"(\p{N}{1,3})", "[\u4e00-\u9fa5\u3040-\u309f\u30a0-\u30ff]+",
          kKnownRegexes.back().source};
}

PreTokenizerPtr make_chain_splitter(Kernel kernel) {
  WordGrammar grammar = kKnownRegexes.back().grammar;
  grammar.digits = 3;
  grammar.isolates = true;
  return std::make_unique<WordSplitter>(grammar, kernel);
}

}  // namespace tokserve::tokenizers
