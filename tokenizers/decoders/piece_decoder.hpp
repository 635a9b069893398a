#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tokenizers/decoders/decoder.hpp"

namespace tokserve::tokenizers {

// How SentencePiece joins pieces. Each ▁ becomes a space.
struct PieceDecoding {
  // Which pieces at the start of the text lose a leading ▁.
  enum class Strips : std::uint8_t { kNone, kFirst, kUntilText };

  std::vector<std::string> control = {};  // These pieces give no text.
  std::string unknown = {};
  std::string unknown_surface = {};  // What `unknown` gives.
  bool byte_fallback = false;        // Each byte that is not part of a character gives U+FFFD.
  Strips strips = Strips::kNone;
};

namespace decoders {

[[nodiscard]] Decoder pieces(PieceDecoding decoding);

}  // namespace decoders
}  // namespace tokserve::tokenizers
