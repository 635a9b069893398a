#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tokenizers/models/vocabulary.hpp"

namespace tokserve::tokenizers {

// The numbers are those of SentencePiece's files, and of GGUF.
enum class PieceType : std::uint8_t {
  kNormal = 1,
  kUnknown,      // It stands for a run of characters that no piece covers.
  kControl,      // The model never makes it.
  kUserDefined,  // BPE takes it whole and never merges it. Unigram gives it a bonus.
  kUnused,       // BPE may merge it on, and else splits it again. Unigram never makes it.
  kByte,         // <0x00> to <0xFF>, for byte fallback.
};

// A model as SentencePiece runs it: by the scores and types of its pieces.
struct PieceDefinition {
  enum class Algorithm : std::uint8_t {
    // The neighbours that make the piece of the highest score merge first, and of equals the
    // leftmost. +0 is higher than -0.
    kBpe,
    // The path of the highest sum wins. The sum is a 32-bit float that runs along the whole text,
    // so how it rounds, and with that the pieces of a word, can depend on all that came before.
    kUnigram,
    kUnigramInDoubles,  // The same, but each word's sum is exact.
  };

  Algorithm algorithm = Algorithm::kUnigram;
  Vocabulary pieces;  // UTF-8, with ids from 0 on. Of equal strings only the last is ever made.
  std::vector<float> scores;     // By id.
  std::vector<PieceType> types;  // By id.
  bool byte_fallback = false;    // An unknown character becomes the pieces of its bytes.
  // Of each unknown character, in Unigram. By default it is 10 below the lowest normal piece's.
  std::optional<float> unknown_score;

  // Whether the model can find the piece in a text.
  [[nodiscard]] bool is_text(TokenId id) const noexcept;
  // The first piece of its type.
  [[nodiscard]] std::optional<TokenId> unknown() const noexcept;
  // Whether the character is always encoded as part of a piece, and never as unknown.
  [[nodiscard]] bool knows(char32_t character) const;
};

}  // namespace tokserve::tokenizers
