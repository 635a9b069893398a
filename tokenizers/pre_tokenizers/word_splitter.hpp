#pragma once

#include <array>
#include <span>
#include <string_view>

#include "tokenizers/kernels/kernel.hpp"
#include "tokenizers/kernels/word_rules.hpp"
#include "tokenizers/pre_tokenizers/pre_tokenizer.hpp"
#include "tokenizers/pre_tokenizers/split.hpp"

namespace tokserve::tokenizers {

struct KnownRegex {
  std::string_view source;
  WordGrammar grammar;
};

// The regexes that have a hand-written splitter. The first is ByteLevel's own.
[[nodiscard]] std::span<const KnownRegex> known_regexes() noexcept;

// The splitter that does what a Split with this very regex would, or null if there is none.
[[nodiscard]] PreTokenizerPtr make_word_splitter(std::string_view regex, SplitBehavior behavior,
                                                 bool invert, Kernel kernel);

// Three regexes that isolate their matches, one after another, and a splitter that does it at once.
[[nodiscard]] std::array<std::string_view, 3> known_chain() noexcept;
[[nodiscard]] PreTokenizerPtr make_chain_splitter(Kernel kernel);

}  // namespace tokserve::tokenizers
