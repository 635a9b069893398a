#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "tokenizers/text/aligned_text.hpp"

namespace tokserve {

// Whether a part of a text reaches the ends of the whole that the reference would normalize.
struct Edges {
  bool start = true;
  bool end = true;
};

// One step of normalization. It is immutable.
class Normalizer {
 public:
  enum class Outcome : std::uint8_t {
    kUnchanged,  // Nothing was written.
    kWritten,
    kDrifted,  // Written, with an error in its origins that would carry on past a cut.
  };

  virtual ~Normalizer() = default;

  // `text` is not empty, and `out` is.
  virtual Outcome apply(const TextView& text, Edges edges, TextBuffer& out) const = 0;

  // Whether any text can be normalized in two parts, cut between these two characters.
  [[nodiscard]] virtual bool separates(char32_t before, char32_t after) const = 0;
};

using NormalizerPtr = std::unique_ptr<const Normalizer>;
using Normalizers = std::vector<NormalizerPtr>;

struct Normalized {
  TextView text;  // In the input or in the buffers.
  bool drifted = false;
};

[[nodiscard]] inline Normalized normalize(const Normalizers& steps, const TextView& text,
                                          Edges edges, bool track_origins,
                                          TextBufferPair& buffers) {
  // Far above what Unicode's longest expansion comes to. Replacements could multiply without end.
  const std::size_t most_bytes = 4096 + 128 * text.size();
  Normalized result{text};
  for (const NormalizerPtr& step : steps) {
    if (result.text.bytes.empty()) break;
    const auto outcome = step->apply(result.text, edges, buffers.spare(track_origins, text.base));
    if (outcome != Normalizer::Outcome::kUnchanged) result.text = buffers.commit();
    if (result.text.size() > most_bytes) {
      throw InputError("the model's normalizer makes a text over 128 times as long", "text");
    }
    if (outcome == Normalizer::Outcome::kDrifted) result.drifted = true;
  }
  return result;
}

}  // namespace tokserve
