#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "tokenizers/unicode/code_point_set.hpp"

namespace tokserve::tokenizers {

// A cursor over a regex in Oniguruma's syntax, which reads its characters and character classes.
// Every function throws LoadError on what is malformed or cannot be translated.
class RegexSource {
 public:
  explicit RegexSource(std::string_view source);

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

  std::u32string codes_;
  std::size_t position_ = 0;
};

}  // namespace tokserve::tokenizers
