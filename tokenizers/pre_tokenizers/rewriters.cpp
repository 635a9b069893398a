#include "tokenizers/pre_tokenizers/rewriters.hpp"

#include <algorithm>

#include "tokenizers/normalizers/edits.hpp"
#include "tokenizers/unicode/byte_alphabet.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::tokenizers {
namespace {

// Replaces each piece with what write(piece, out) appends.
template <typename Write>
void rewrite(Pieces& pieces, const PreTokenizerCall& call, Write write) {
  TextBuffer& out = pieces.buffers.spare(call.track_origins, pieces.text.base);
  for (Span& piece : pieces.spans) {
    const std::size_t begin = out.size();
    write(piece, out);
    piece = Span::of(begin, out.size());
  }
  pieces.text = pieces.buffers.commit();
}

bool starts_text(const TextView& text, Span piece, const PreTokenizerCall& call) noexcept {
  return (text.origin(piece.begin) & ~kEmptyOrigin) < call.first_char_bytes;
}

class PrefixSpace final : public PreTokenizer {
 public:
  explicit PrefixSpace(const PrefixOptions& options) : options_(options) {}

  void apply(Pieces& pieces, const PreTokenizerCall& call) const override {
    using enum PrefixOptions::Where;
    PrefixOptions::Where where = options_.where;
    if (options_.follows_request && call.add_prefix_space) {
      where = *call.add_prefix_space ? kEveryPiece : kNowhere;
    }
    if (where == kNowhere) return;

    const TextView& text = pieces.text;
    const auto needs_space = [&](const Span& piece) {
      if (call.continues_piece && &piece == pieces.spans.data()) return false;
      if (where == kStartOfText && !starts_text(text, piece, call)) return false;
      const char32_t first = utf8::at(text.bytes, piece.begin).code;
      return first != ' ' && first != options_.space_marker;
    };
    if (std::ranges::none_of(pieces.spans, needs_space)) return;
    rewrite(pieces, call, [&](const Span& piece, TextBuffer& out) {
      if (needs_space(piece)) out.append(U' ', text.origin(piece.begin));
      out.copy(text, piece.begin, piece.end);
    });
  }

  [[nodiscard]] Seam seam(char32_t& /*before*/, char32_t& /*after*/) const override {
    return Seam::kJoins;
  }

 private:
  PrefixOptions options_;
};

class WhitespaceCollapser final : public PreTokenizer {
 public:
  WhitespaceCollapser(char32_t marker, bool keeps_start_of_text)
      : marker_(marker), keeps_start_of_text_(keeps_start_of_text) {}

  void apply(Pieces& pieces, const PreTokenizerCall& call) const override {
    const TextView& text = pieces.text;
    rewrite(pieces, call, [&](Span piece, TextBuffer& out) {
      const std::string_view bytes = text.bytes.substr(0, piece.end);
      bool keeps_space = keeps_start_of_text_ && starts_text(text, piece, call);
      for (std::size_t at = piece.begin, word = 0;
           (word = unicode::skip_whitespace(bytes, at)) < piece.end; keeps_space = true) {
        if (word > at && keeps_space && utf8::at(bytes, word).code != marker_)
          out.append(U' ', text.origin(at));
        for (at = word; at < piece.end && !unicode::is_whitespace(utf8::at(bytes, at).code);)
          at += utf8::size_from_lead(bytes[at]);
        out.copy(text, word, at);
      }
    });
    Buffer<Span>& spans = pieces.spans;
    spans.set_end(std::remove_if(spans.begin(), spans.end(), [](Span s) { return s.size() == 0; }));
  }

  [[nodiscard]] Seam seam(char32_t& before, char32_t& after) const override {
    return unicode::is_whitespace(before) || unicode::is_whitespace(after) ? Seam::kUnsafe
                                                                           : Seam::kJoins;
  }

 private:
  char32_t marker_;
  bool keeps_start_of_text_;
};

class SpaceMarker final : public PreTokenizer {
 public:
  explicit SpaceMarker(char32_t marker) : marker_(marker) {}

  void apply(Pieces& pieces, const PreTokenizerCall& call) const override {
    const TextView& text = pieces.text;
    rewrite(pieces, call, [&](Span piece, TextBuffer& out) {
      for (std::size_t i = piece.begin; i < piece.end; ++i) {
        if (text.bytes[i] != ' ') continue;
        out.copy(text, piece.begin, i);
        out.append(marker_, text.origin(i));
        piece.begin = static_cast<std::uint32_t>(i + 1);
      }
      out.copy(text, piece.begin, piece.end);
    });
  }

  [[nodiscard]] Seam seam(char32_t& before, char32_t& after) const override {
    if (before == ' ') before = marker_;
    if (after == ' ') after = marker_;
    return Seam::kJoins;
  }

 private:
  char32_t marker_;
};

class ByteSpeller final : public PreTokenizer {
 public:
  void apply(Pieces& pieces, const PreTokenizerCall& call) const override {
    rewrite(pieces, call,
            [&](Span piece, TextBuffer& out) { spell_bytes(pieces.text.slice(piece), out); });
  }

  [[nodiscard]] Seam seam(char32_t& before, char32_t& after) const override {
    before = byte_alphabet::kLetters[utf8::byte(utf8::encode(before).back())];
    after = byte_alphabet::kLetters[utf8::byte(utf8::encode(after).front())];
    return Seam::kJoins;
  }
};

}  // namespace

PreTokenizerPtr make_prefix_space(const PrefixOptions& options) {
  return std::make_unique<PrefixSpace>(options);
}

PreTokenizerPtr make_whitespace_collapser(char32_t marker, bool keeps_start_of_text) {
  return std::make_unique<WhitespaceCollapser>(marker, keeps_start_of_text);
}

PreTokenizerPtr make_space_marker(char32_t marker) { return std::make_unique<SpaceMarker>(marker); }

PreTokenizerPtr make_byte_speller() { return std::make_unique<ByteSpeller>(); }

}  // namespace tokserve::tokenizers
