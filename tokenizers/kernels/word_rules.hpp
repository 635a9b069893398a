#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tokenizers/kernels/class_table.hpp"

namespace tokserve::tokenizers {

// The regexes that byte-level models split words by come in four shapes.
enum class WordShape : std::uint8_t { kGpt2, kLlama3, kO200k, kDeepSeek };

struct WordGrammar {
  WordShape shape;
  std::size_t digits = 0;  // The most in a word, in the shapes that have such a limit.
  bool has_contractions = true;
  bool marks_are_letters = false;
  bool joins_final_spaces = false;  // The whitespace that ends a text is not split at a newline.
  // Groups of digits, and runs of kana and kanji, are split off first, as texts of their own.
  bool isolates = false;
  bool as_llama_cpp = false;  // With the classes of llama_cpp_regexes.hpp.
};

// One of those regexes, written out by hand. word_splitter.cpp has their texts.
class WordRules {
 public:
  static constexpr ClassTable::Flags kLetter = 1;
  static constexpr ClassTable::Flags kNumber = 2;
  static constexpr ClassTable::Flags kSpace = 4;
  static constexpr ClassTable::Flags kNewline = 8;
  static constexpr ClassTable::Flags kSymbol = 16;  // What runs of punctuation are made of.
  static constexpr ClassTable::Flags kUpper = 32;
  static constexpr ClassTable::Flags kLower = 64;
  static constexpr ClassTable::Flags kKanji = 128;  // Or kana; only where the grammar isolates.

  explicit WordRules(const WordGrammar& grammar);

  [[nodiscard]] WordShape shape() const noexcept { return grammar_.shape; }
  [[nodiscard]] std::size_t digits() const noexcept { return grammar_.digits; }
  [[nodiscard]] bool isolates() const noexcept { return grammar_.isolates; }
  [[nodiscard]] bool joins_final_spaces() const noexcept { return grammar_.joins_final_spaces; }
  [[nodiscard]] const ClassTable& classes() const noexcept { return classes_; }

  // The end of the word that starts at `begin`.
  // These two stay calls, or they would take the registers of the vector loop that rarely needs
  // them.
  [[nodiscard, gnu::noinline]] std::size_t word_end(std::string_view text,
                                                    std::size_t begin) const noexcept;
  // The size of the 's, 'll or the like that starts at `begin`, or 0.
  [[nodiscard, gnu::noinline]] std::size_t contraction_size(std::string_view text,
                                                            std::size_t begin) const noexcept;
  // Whether a word ends between the two in any text, with neither side affecting the other.
  [[nodiscard]] bool always_splits(char32_t before, char32_t after) const noexcept;

 private:
  ClassTable classes_;
  WordGrammar grammar_;
};

}  // namespace tokserve::tokenizers
