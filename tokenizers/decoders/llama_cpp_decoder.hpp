#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tokenizers/decoders/decoder.hpp"

namespace tokserve::tokenizers {

// llama.cpp's detokenizer, which goes by each token's type.
struct LlamaCppDecoder {
  enum class Reading : std::uint8_t {
    kByteLevel,  // It is spelled in the byte-level alphabet.
    kSpaced,     // ▁ is a space.
    kVerbatim,
    kByte,  // As <0x0A>.
    kNothing,
  };
  // Which token loses a space at its start.
  enum class Trim : std::uint8_t { kNone, kFirstEvenIfSkipped, kFirstKept };

  struct Exception {
    std::string token;
    Reading reading = Reading::kVerbatim;
  };

  Reading usual = Reading::kSpaced;
  std::vector<Exception> exceptions;
  Trim trim = Trim::kNone;
  bool cleans_spaces = false;  // Those before some punctuation and contractions go.
};

namespace decoders {

// It must be the only step.
[[nodiscard]] Decoder llama_cpp(const LlamaCppDecoder& definition);

}  // namespace decoders
}  // namespace tokserve::tokenizers
