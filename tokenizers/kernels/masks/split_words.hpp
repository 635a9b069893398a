// Finds the words in 64 bytes at once, from a bit mask for each class of character.
//
// A window begins at the start of a word, so no state is carried between windows. Rare cases are
// not worked out here: they are marked as doubtful, and WordRules::word_end() takes that word.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tokenizers/kernels/masks/class_window.hpp"
#include "tokenizers/kernels/masks/mask.hpp"
#include "tokenizers/kernels/word_rules.hpp"

namespace tokserve::tokenizers::masks {

template <typename Set, WordShape Shape>
class WordWindow {
 public:
  WordWindow(const WordRules& rules, std::string_view text, const ClassWindow<Set>& window) noexcept
      : rules_(rules),
        text_(text),
        window_(window),
        letters_(window_.template in_class<WordRules::kLetter>()),
        spaces_(window_.template in_class<WordRules::kSpace>()),
        symbols_(window_.template in_class<WordRules::kSymbol>()),
        after_blank_(window_.equal_to(' ') << 1U) {}

  // The ends of the words that the window is sure of.
  Mask ends() noexcept {
    if constexpr (Shape == WordShape::kGpt2) {
      find_gpt2_starts();
    } else {
      find_starts();
    }
    if (doubts_ == 0 && text_.size() < kWindow) {
      return (starts_ | (window_.inside() + 1)) & ~Mask{1};
    }
    // How spaces split depends on what follows them, so those at the end are unsettled.
    const Mask settled = (lowest(doubts_) - 1) & window_.inside() & ~spaces_;
    return starts_ & (~Mask{0} >> (63 - highest_bit(settled | 1U))) & ~Mask{1};
  }

 private:
  void find_gpt2_starts() noexcept {
    const Mask numbers = window_.inside() & ~(letters_ | spaces_ | symbols_);
    starts_ = (run_starts(letters_) | run_starts(numbers) | run_starts(symbols_)) & ~after_blank_;
    starts_ |= run_starts(spaces_) | last_before_word(spaces_);
    join_contractions(starts_);
  }

  void find_starts() noexcept {
    if constexpr (Shape == WordShape::kO200k) {
      // A mark is a letter after a letter; anywhere else it may be a symbol.
      doubts_ |= run_starts(letters_) & symbols_;
      symbols_ &= ~letters_;
    }
    if constexpr (Shape == WordShape::kDeepSeek) {
      if (rules_.isolates()) isolate();
    }
    const Mask newlines = window_.template in_class<WordRules::kNewline>();
    const Mask blanks = spaces_ & ~newlines;
    const Mask symbol_starts = run_starts(symbols_) & ~after_blank_;
    starts_ |= symbol_starts | space_starts(newlines, blanks);

    const Mask others = window_.inside() & ~(letters_ | spaces_ | symbols_);
    Mask after_prefix = blanks << 1U;
    if constexpr (Shape == WordShape::kDeepSeek) {
      const Mask ascii_letters = letters_ & ~window_.non_ascii();
      const Mask after_punctuation = (symbol_starts & ~window_.non_ascii()) << 1U & ascii_letters;
      after_prefix |= after_punctuation;
      starts_ |= past_runs(after_punctuation, ascii_letters) & letters_;
      doubts_ |= others & ~isolated_;
    } else {
      after_prefix |= past_runs(symbol_starts << 1U, window_.continuations());
      starts_ |= number_starts(others);
    }
    starts_ |= run_starts(letters_) & ~after_prefix;

    if constexpr (Shape == WordShape::kLlama3) {
      if (rules_.joins_final_spaces()) doubts_ |= blanks & ~(window_.inside() >> 1U);
      join_contractions(symbol_starts);
    }
    if constexpr (Shape == WordShape::kO200k) {
      const Mask upper = window_.template in_class<WordRules::kUpper>();
      const Mask lower = window_.template in_class<WordRules::kLower>();
      starts_ |= upper & lower << 1U;
      doubts_ |= upper & (letters_ & ~upper & ~lower) << 1U;
      join_contractions(letters_ << 1U);
    }
  }

  void isolate() noexcept {
    const Mask numbers = window_.template in_class<WordRules::kNumber>();
    const Mask kanji =
        window_.non_ascii() != 0 ? window_.template in_class<WordRules::kKanji>() : 0;
    starts_ |= number_starts(numbers) | run_starts(kanji);
    doubts_ |= kanji & ~letters_;
    letters_ &= ~kanji;
    isolated_ = numbers | kanji;
  }

  Mask space_starts(Mask newlines, Mask blanks) noexcept {
    const Mask symbol_tails = newlines & ~(newlines + (symbols_ << 1U & newlines));
    if constexpr (Shape == WordShape::kO200k) doubts_ |= symbol_tails << 1U & window_.equal_to('/');
    // Spaces run up to their last newline, so blanks that another newline ends start no word.
    Mask indents = blanks & newlines << 1U;
    for (Mask trailing = blanks & newlines >> 1U; trailing != 0; trailing &= trailing - 1) {
      const Mask earlier = run_starts(blanks) & (trailing ^ (trailing - 1));
      indents &= ~(Mask{1} << highest_bit(earlier));
    }
    return run_starts(spaces_ & ~symbol_tails) | indents | last_before_word(blanks);
  }

  // The first byte of each of `spaces` that a character other than a space follows.
  [[nodiscard]] Mask last_before_word(Mask spaces) const noexcept {
    Mask last = spaces & (window_.inside() & ~spaces_ & ~isolated_) >> 1U;
    const Mask inner = window_.continuations();
    for (int step = 0; step < 2; ++step) last = (last & ~inner) | (last & inner) >> 1U;
    return last;
  }

  Mask number_starts(Mask numbers) noexcept {
    if (rules_.digits() == 1) return numbers & ~window_.continuations();
    doubts_ |= numbers & window_.non_ascii();
    const Mask fourth = numbers & numbers << 1U & numbers << 2U & numbers << 3U;
    Mask starts = 0;
    for (Mask group = run_starts(numbers); group != 0; group = group << 3U & fourth)
      starts |= group;
    return starts;
  }

  // Tries a contraction at each apostrophe among `candidates`.
  void join_contractions(Mask candidates) noexcept {
    Mask apostrophes = candidates & window_.equal_to('\'');
    while (apostrophes != 0) {
      const Mask apostrophe = lowest(apostrophes);
      apostrophes ^= apostrophe;
      const std::size_t size = rules_.contraction_size(text_, lowest_bit(apostrophe));
      if (size == 0) continue;
      const Mask end = apostrophe << size;
      starts_ = (starts_ & ~(end - apostrophe)) | (end & window_.inside());
      if constexpr (Shape == WordShape::kO200k) {
        apostrophes &= ~end;  // It ends the word before it, and a word takes only one.
      } else {
        starts_ |= apostrophe;
      }
    }
  }

  const WordRules& rules_;
  std::string_view text_;
  const ClassWindow<Set>& window_;
  Mask letters_;
  Mask spaces_;
  Mask symbols_;
  Mask after_blank_;
  Mask isolated_ = 0;  // To the spaces before it, it is the end of the text.
  Mask starts_ = 0;
  Mask doubts_ = 0;
};

template <typename Set, WordShape Shape>
void split_shape(const WordRules& rules, std::string_view text, std::size_t begin,
                 Buffer<Span>& words) {
  ClassWindows<Set> windows(rules.classes(), text);
  while (begin < text.size()) {
    const ClassWindow<Set> window = windows.at(begin);
    const std::string_view rest(&text[begin], text.size() - begin);
    if (const Mask ends = WordWindow<Set, Shape>(rules, rest, window).ends(); ends != 0) {
      Set::append_touching_spans(ends, begin, words);
      begin += highest_bit(ends);
    } else {
      words.push_back(Span::of(begin, rules.word_end(text, begin)));
      begin = words.back().end;
    }
  }
}

template <typename Set>
void split_words(const WordRules& rules, std::string_view text, std::size_t begin,
                 Buffer<Span>& words) {
  using enum WordShape;
  switch (rules.shape()) {
    case kGpt2: split_shape<Set, kGpt2>(rules, text, begin, words); break;
    case kLlama3: split_shape<Set, kLlama3>(rules, text, begin, words); break;
    case kO200k: split_shape<Set, kO200k>(rules, text, begin, words); break;
    case kDeepSeek: split_shape<Set, kDeepSeek>(rules, text, begin, words); break;
  }
}

}  // namespace tokserve::tokenizers::masks
