#pragma once

#include <cstdint>

#include "tokenizers/pre_tokenizers/pre_tokenizer.hpp"

// The stages that change text. Metaspace and ByteLevel each come to a prefix, a split and a
// respelling, in that order, so that the word cache can stand in front of the respelling.
namespace tokserve::tokenizers {

struct PrefixOptions {
  enum class Where : std::uint8_t { kNowhere, kEveryPiece, kStartOfText };

  Where where = Where::kEveryPiece;
  char32_t space_marker = ' ';   // A piece that starts with it needs no space either.
  bool follows_request = false;  // PreTokenizerCall::add_prefix_space overrides `where`.
};

// Puts a space before pieces that lack one.
[[nodiscard]] PreTokenizerPtr make_prefix_space(const PrefixOptions& options);
// As spec::CollapseWhitespace.
[[nodiscard]] PreTokenizerPtr make_whitespace_collapser(char32_t marker, bool keeps_start_of_text);
// Spells each space as `marker`.
[[nodiscard]] PreTokenizerPtr make_space_marker(char32_t marker);
// Spells each byte in the byte-level alphabet.
[[nodiscard]] PreTokenizerPtr make_byte_speller();

}  // namespace tokserve::tokenizers
