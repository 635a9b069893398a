#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "tokenizers/text/aligned_text.hpp"

namespace tokserve::tokenizers {

// A text and the pieces that it has been split into so far. No piece is empty.
struct Pieces {
  TextView text;
  Buffer<Span> spans;

  // Room for the stages to work in.
  Buffer<Span> next_spans;
  Buffer<Span> matches;
  TextBufferPair buffers;

  void start(const TextView& whole) {
    text = whole;
    spans.clear();
    spans.push_back(Span::of(0, whole.size()));
  }
  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    return spans.allocated_bytes() + next_spans.allocated_bytes() + matches.allocated_bytes() +
           buffers.allocated_bytes();
  }
};

struct PreTokenizerCall {
  bool track_origins = false;
  bool continues_piece = false;      // The first piece began before a cut.
  std::size_t first_char_bytes = 0;  // Origins below this are the whole text's first character.
  std::optional<bool> add_prefix_space;
};

// What a stage makes of a cut between two characters of one piece.
enum class Seam : std::uint8_t {
  kSplits,  // A piece always ends here, and each side can be split without the other.
  kJoins,   // Each side can be handled without the other, but the piece goes on across the cut.
  kUnsafe,
};

// One stage of pre-tokenization. It is immutable.
class PreTokenizer {
 public:
  virtual ~PreTokenizer() = default;

  virtual void apply(Pieces& pieces, const PreTokenizerCall& call) const = 0;

  // A stage that rewrites text also rewrites the two characters, for the stages after it.
  [[nodiscard]] virtual Seam seam(char32_t& before, char32_t& after) const = 0;
};

using PreTokenizerPtr = std::shared_ptr<const PreTokenizer>;
using PreTokenizers = std::vector<PreTokenizerPtr>;

// A stage that only splits.
class Splitter : public PreTokenizer {
 public:
  void apply(Pieces& pieces, const PreTokenizerCall& /*call*/) const final {
    pieces.next_spans.clear();
    for (const Span piece : pieces.spans) {
      split(pieces.text.bytes.substr(0, piece.end), piece.begin, pieces);
    }
    pieces.spans.swap(pieces.next_spans);
  }

 private:
  // Appends the parts of text[begin, text.size()) to pieces.next_spans.
  virtual void split(std::string_view text, std::size_t begin, Pieces& pieces) const = 0;
};

}  // namespace tokserve::tokenizers
