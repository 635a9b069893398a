#include "tokenizers/decoders/piece_decoder.hpp"

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "base/utf8.hpp"
#include "tokenizers/models/byte_tokens.hpp"
#include "tokenizers/models/vocabulary.hpp"

namespace tokserve::tokenizers::decoders {
namespace {

class PieceDecoder {
 public:
  explicit PieceDecoder(PieceDecoding decoding) : decoding_(std::move(decoding)) {
    for (const std::string& piece : decoding_.control) control_.add(piece, 0);
  }

  // With `held`, the bytes of a last character that is unfinished go there.
  [[nodiscard]] std::string decode(const StringList& pieces, std::string* held = nullptr) const {
    using enum PieceDecoding::Strips;
    std::string text;
    std::string bytes;
    bool may_strip = decoding_.strips != kNone;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      std::string_view piece = pieces[i];
      if (const auto byte = byte_of(piece)) {
        bytes += *byte;
        continue;
      }
      append_bytes(std::exchange(bytes, {}), text);
      if (control_.find(piece)) continue;
      const bool is_unknown = piece == decoding_.unknown;
      if (may_strip && text.empty() && piece.starts_with(kMarker)) {
        piece.remove_prefix(kMarker.size());
        may_strip = decoding_.strips == kUntilText;
      }
      if (is_unknown) {
        text += decoding_.unknown_surface;
      } else {
        append_with_spaces(piece, text);
      }
    }
    const std::size_t end = held != nullptr ? utf8::end_of_whole_characters(bytes) : bytes.size();
    append_bytes(std::string_view(bytes).substr(0, end), text);
    if (held != nullptr) *held = bytes.substr(end);
    return text;
  }

  [[nodiscard]] std::string bytes_of(std::string_view piece) const {
    if (const auto byte = byte_of(piece)) return {*byte};
    std::string text;
    append_with_spaces(piece, text);
    return text;
  }

 private:
  static constexpr std::string_view kMarker = "▁";

  [[nodiscard]] std::optional<char> byte_of(std::string_view piece) const noexcept {
    return decoding_.byte_fallback ? ByteTokens::byte_of(piece) : std::nullopt;
  }

  static void append_with_spaces(std::string_view piece, std::string& text) {
    for (std::size_t at = 0; (at = piece.find(kMarker)) != std::string_view::npos;) {
      text.append(piece.substr(0, at)).push_back(' ');
      piece.remove_prefix(at + kMarker.size());
    }
    text += piece;
  }

  static void append_bytes(std::string_view bytes, std::string& text) {
    while (!bytes.empty()) {
      const std::string_view character = bytes.substr(0, utf8::size_from_lead(bytes[0]));
      const bool is_valid = utf8::is_valid(character);
      text += is_valid ? character : "\uFFFD";
      bytes.remove_prefix(is_valid ? character.size() : 1);
    }
  }

  PieceDecoding decoding_;
  Vocabulary control_;
};

}  // namespace

Decoder pieces(PieceDecoding decoding) {
  const auto decoder = std::make_shared<const PieceDecoder>(std::move(decoding));
  Decoder step;
  step.decode = [decoder](const StringList& tokens, StringList& out) {
    out.push_back(decoder->decode(tokens));
  };
  step.make_piece = [decoder](std::string& piece) { piece = decoder->bytes_of(piece); };
  step.decode_so_far = [decoder](const StringList& tokens, StringList& out) {
    Decoder::Unsettled unsettled{"", /*is_last_open=*/true};
    out.push_back(decoder->decode(tokens, &unsettled.held));
    return unsettled;
  };
  return step;
}

}  // namespace tokserve::tokenizers::decoders
