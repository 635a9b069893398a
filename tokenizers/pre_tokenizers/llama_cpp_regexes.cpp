#include "tokenizers/pre_tokenizers/llama_cpp_regexes.hpp"

#include <cstddef>
#include <initializer_list>

namespace tokserve::tokenizers::llama_cpp {
namespace {

KnownSplit known_split(std::initializer_list<std::string_view> regexes, WordGrammar grammar) {
  KnownSplit split{{}, grammar};
  split.grammar.as_llama_cpp = true;
  for (const std::string_view regex : regexes) split.regexes.push_back(in_unicode_15(regex));
  return split;
}

}  // namespace

std::string in_unicode_15(std::string_view regex) {
  constexpr std::size_t kSize = std::string_view(R"(\p{L})").size();
  std::string limited;
  for (std::size_t at = 0; (at = regex.find(R"(\p{)")) != std::string_view::npos;) {
    limited.append(regex.substr(0, at)).append("[").append(regex.substr(at, kSize));
    limited += R"(&&\p{Age=15.1}])";
    regex.remove_prefix(at + kSize);
  }
  return limited.append(regex);
}

std::span<const KnownSplit> known_splits() {
  using enum WordShape;
  static const std::vector<KnownSplit> kSplits = {
      known_split({kGpt2Words}, {.shape = kGpt2}),
      known_split({kLlama3Words}, {.shape = kLlama3, .digits = 3}),
      known_split({kQwen2Words}, {.shape = kLlama3, .digits = 1}),
      known_split({kQwen35Words}, {.shape = kLlama3, .digits = 1, .marks_are_letters = true}),
      known_split({kGpt4oWords}, {.shape = kO200k, .digits = 3, .marks_are_letters = true}),
      known_split(
          {kTekkenWords},
          {.shape = kO200k, .digits = 1, .has_contractions = false, .marks_are_letters = true}),
      known_split({kThreeDigits, kKanji, kDeepSeek3Words}, {.shape = kDeepSeek,
                                                            .digits = 3,
                                                            .has_contractions = false,
                                                            .marks_are_letters = true,
                                                            .isolates = true}),
      known_split({kDeepSeek3Words},
                  {.shape = kDeepSeek, .has_contractions = false, .marks_are_letters = true}),
  };
  return kSplits;
}

}  // namespace tokserve::tokenizers::llama_cpp
