#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "tokenizers/patterns/regex_syntax.hpp"
#include "tokenizers/unicode/code_point_set.hpp"

namespace tokserve::tokenizers {

// The set, and every character that equals one of it but for case.
[[nodiscard]] CodePointSet with_other_cases(const CodePointSet& set);

// A cursor over a regex, which reads its characters and character classes.
// Every function throws LoadError on what is malformed or cannot be translated.
class RegexSource {
 public:
  RegexSource(std::string_view source, RegexSyntax syntax);

  [[nodiscard]] bool is_fancy() const noexcept { return syntax_ == RegexSyntax::kFancyRegex; }
  // Whether the classes that are read from now on take in other cases, before any is negated.
  void fold_classes(bool folds) noexcept { folds_ = folds; }
  [[nodiscard]] CodePointSet word_characters(bool in_brackets) const;

  [[nodiscard]] bool at_end() const noexcept { return position_ == codes_.size(); }
  [[nodiscard]] bool next_is(std::u32string_view text) const noexcept;
  [[nodiscard]] char32_t peek() const;
  char32_t take();
  bool take_if(std::u32string_view text) noexcept;
  std::string take_until(char32_t closer);  // It takes the closer too.
  std::optional<char32_t> take_number(unsigned radix, std::size_t most_digits);

  [[nodiscard]] std::size_t position() const noexcept { return position_; }
  void rewind(std::size_t position) noexcept { position_ = position; }

  // A plain or escaped character.
  char32_t take_character();
  // \d, \p{L} and their kin, if one comes next.
  std::optional<CodePointSet> take_class_escape(bool in_brackets);

  struct Bracket {
    CodePointSet listed;
    bool negated;
  };
  // What follows a '['.
  Bracket take_bracket(int depth = 0);

  [[noreturn]] void fail(const std::string& problem) const;
  void check_depth(int depth) const;

 private:
  std::optional<CodePointSet> take_posix_class();
  CodePointSet take_bracket_item(int depth);
  char32_t take_code_point(unsigned radix, std::size_t most_digits);
  char32_t take_encoded_bytes();
  char32_t take_fancy_character();
  std::optional<std::string> take_property_name(bool& negated);
  [[nodiscard]] CodePointSet class_of(const CodePointSet& listed, bool negated) const;

  std::u32string codes_;
  std::size_t position_ = 0;
  RegexSyntax syntax_;
  bool folds_ = false;
};

}  // namespace tokserve::tokenizers
