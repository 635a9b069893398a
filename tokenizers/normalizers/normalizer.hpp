#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "tokenizers/text/aligned_text.hpp"

namespace tokserve::tokenizers {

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
    // Written, without the first characters. The reference loses count of them, and so takes the
    // first one that is left for the first one that was there.
    kDeletedStart,
  };

  virtual ~Normalizer() = default;

  // `text` is not empty, and `out` is.
  virtual Outcome apply(const TextView& text, Edges edges, TextBuffer& out) const = 0;

  // Whether any text can be normalized in two parts, cut between these two characters.
  [[nodiscard]] virtual bool separates(char32_t before, char32_t after) const = 0;
};

using NormalizerPtr = std::shared_ptr<const Normalizer>;
using Normalizers = std::vector<NormalizerPtr>;

struct Normalized {
  TextView text;  // In the input or in the buffers.
  // If steps gave kDeletedStart: the origins of the first character before them, and after.
  std::optional<Origin> deleted_start = {};
  Origin first_left = 0;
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
    const Origin start = result.text.origin(0);
    if (outcome != Normalizer::Outcome::kUnchanged) result.text = buffers.commit();
    if (result.text.size() > most_bytes) {
      throw InputError("the model's normalizer makes a text over 128 times as long", "text");
    }
    if (outcome == Normalizer::Outcome::kDeletedStart && result.text.size() > 0) {
      result.deleted_start = result.deleted_start.value_or(start & ~kEmptyOrigin);
      result.first_left = result.text.origin(0) & ~kEmptyOrigin;
    }
  }
  return result;
}

}  // namespace tokserve::tokenizers
