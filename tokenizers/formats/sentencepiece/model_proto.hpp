#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tokenizers/models/piece_definition.hpp"
#include "tokenizers/normalizers/piece_rules.hpp"

namespace tokserve::tokenizers {

// What a SentencePiece file says of encoding and decoding. The names are those of its message.
struct ModelProto {
  PieceDefinition pieces;
  PieceRules normalizer;
  PieceRules denormalizer;  // There is none if its map is empty.

  // The trainer's settings. An id is negative if the model was trained without that piece.
  std::int32_t unk_id = 0;
  std::int32_t bos_id = 1;
  std::int32_t eos_id = 2;
  std::string unk_piece = "<unk>";
  std::string bos_piece = "<s>";
  std::string eos_piece = "</s>";
  std::string pad_piece = "<pad>";
  std::string unk_surface = " ⁇ ";
};

// Whether the bytes start as such a file does, with its first piece.
[[nodiscard]] bool starts_like_model_proto(std::string_view bytes) noexcept;

// Throws LoadError if the file is damaged, is cut short, or is neither Unigram nor BPE.
[[nodiscard]] ModelProto read_model_proto(std::string_view bytes);
// The same without the normal pieces, so that the ids mean nothing. It is quick, and checks less.
[[nodiscard]] ModelProto skim_model_proto(std::string_view bytes);

}  // namespace tokserve::tokenizers
