#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/buffer.hpp"
#include "tokenizers/kernels/kernel.hpp"
#include "tokenizers/patterns/regex_syntax.hpp"
#include "tokenizers/text/aligned_text.hpp"
#include "tokenizers/unicode/code_point_set.hpp"

namespace tokserve::tokenizers {

// Something to search a text for. It is immutable.
class Pattern {
 public:
  // What is certain of a character wherever it stands. If one of two neighbours is kNever, the
  // text can be searched in two parts, cut between them.
  enum class Matched : std::uint8_t { kNever, kAlways, kUnknown };

  virtual ~Pattern() = default;

  // Appends the matches, from left to right and without overlap. They may be empty.
  // Throws InputError if a regex takes too long.
  virtual void find_all(std::string_view text, Buffer<Span>& matches) const = 0;
  [[nodiscard]] virtual Matched matched(char32_t code) const = 0;
};

using PatternPtr = std::unique_ptr<const Pattern>;

constexpr std::uint32_t kUnbounded = UINT32_MAX;

// From `least` (1 or more) to `most` characters of a set in a row, as many as there are.
struct CharacterRun {
  CodePointSet characters;
  std::uint32_t least = 1;
  std::uint32_t most = 1;
};

[[nodiscard]] PatternPtr make_run_pattern(const CharacterRun& run, Kernel kernel);
[[nodiscard]] PatternPtr make_literal_pattern(std::string literal, Kernel kernel);

// With `tuned`, a regex that is only a run of characters does without the regex engine. Throws
// LoadError.
[[nodiscard]] PatternPtr make_regex_pattern(std::string_view source, Kernel kernel, bool tuned,
                                            RegexSyntax syntax = RegexSyntax::kOniguruma);

}  // namespace tokserve::tokenizers
