#pragma once

#include <array>
#include <span>
#include <string_view>

#include "tokenizers/kernels/kernel.hpp"
#include "tokenizers/kernels/word_rules.hpp"
#include "tokenizers/patterns/regex_syntax.hpp"
#include "tokenizers/pre_tokenizers/pre_tokenizer.hpp"
#include "tokenizers/pre_tokenizers/split.hpp"

namespace tokserve::tokenizers {

// Published regexes that a file may leave unsaid.
inline constexpr std::string_view kGpt2Regex =
    R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)";
inline constexpr std::string_view kLlama3Regex =
    R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3})"
    R"(| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";
inline constexpr std::string_view kQwenRegex =
    R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N})"
    R"(| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";
inline constexpr std::string_view kO200kRegex =
    R"([^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+)"
    R"((?i:'s|'t|'re|'ve|'m|'ll|'d)?)"
    R"(|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*)"
    R"((?i:'s|'t|'re|'ve|'m|'ll|'d)?)"
    R"(|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+)";
// These two are only for fancy-regex.
inline constexpr std::string_view kR50kRegex =
    R"('(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s)";
inline constexpr std::string_view kCl100kRegex =
    R"('(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+)"
    R"(| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s)";

struct KnownRegex {
  std::string_view source;
  WordGrammar grammar;
  RegexSyntax syntax = RegexSyntax::kOniguruma;  // Those in this one mean the same in the other.
};

// The regexes that have a hand-written splitter. The first is ByteLevel's own.
[[nodiscard]] std::span<const KnownRegex> known_regexes() noexcept;

// The splitter that does what a Split with this very regex would, or null if there is none.
[[nodiscard]] PreTokenizerPtr make_word_splitter(std::string_view regex, SplitBehavior behavior,
                                                 bool invert, Kernel kernel,
                                                 RegexSyntax syntax = RegexSyntax::kOniguruma);
[[nodiscard]] PreTokenizerPtr make_word_splitter(const WordGrammar& grammar, Kernel kernel);

// Three regexes that isolate their matches, one after another, and a splitter that does it at once.
[[nodiscard]] std::array<std::string_view, 3> known_chain() noexcept;
[[nodiscard]] PreTokenizerPtr make_chain_splitter(Kernel kernel);

}  // namespace tokserve::tokenizers
