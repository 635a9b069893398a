#include "tokenizers/normalizers/precompiled.hpp"

#include <utility>

#include "tokenizers/kernels/ascii_map.hpp"
#include "tokenizers/kernels/prefix_filter.hpp"
#include "tokenizers/unicode/graphemes.hpp"

namespace tokserve::tokenizers {
namespace {

// Writes replacements with the origins that the reference gives them.
class Writer {
 public:
  Writer(const TextView& text, TextBuffer& out) : text_(text), out_(out) {}

  void keep(std::size_t begin, std::size_t size) {
    out_.keep(text_, begin, size);
    inserted_bytes_ = 0;
  }

  void replace(std::size_t begin, std::size_t end, std::string_view replacement) {
    if (replacement.empty()) {
      if (out_.size() == 0) deletes_start_ = true;
      // An inserted character moves on to the one deleted after it.
      out_.set_origin_of_last(std::exchange(inserted_bytes_, 0), text_.origin(begin));
    }
    for (std::size_t i = 0; i < replacement.size();) {
      const utf8::Char c = utf8::at(replacement, i);
      const bool is_inserted = begin == end;
      out_.append(c.code, text_.origin(is_inserted ? end - 1 : begin));
      inserted_bytes_ = is_inserted ? c.size : 0;
      if (!is_inserted) begin += utf8::size_from_lead(text_.bytes[begin]);
      i += c.size;
    }
  }

  // Whether something was deleted before anything was written.
  [[nodiscard]] bool deletes_start() const noexcept { return deletes_start_; }

 private:
  const TextView& text_;
  TextBuffer& out_;
  std::size_t inserted_bytes_ = 0;  // Of the last character, if it stands for none of the text's.
  bool deletes_start_ = false;
};

class Precompiled final : public Normalizer {
 public:
  Precompiled(Charsmap map, Kernel kernel, bool tuned)
      : map_(std::move(map)), ascii_(kernel), notable_(kernel) {
    constexpr char32_t kFourBytes = 0x10000;  // From here on they are too many to look up.
    const char32_t end = tuned ? kFourBytes : 0;
    for (char32_t code = 0; code < end; ++code) {
      const std::string character = utf8::encode(code);
      const std::string_view to = map_.find(character).value_or(character);
      const bool is_ascii = code < 0x80 && to.size() == 1;
      if (!graphemes_.is_solitary(code) || (!is_ascii && map_.find(character))) {
        notable_.add(character);
      } else if (is_ascii) {
        ascii_.set(character[0], to[0]);
      }
    }
    notable_.add_characters(end, kCodePointLimit);
  }

  Outcome apply(const TextView& text, Edges edges, TextBuffer& out) const override {
    const bool deletes_start = map_text(text, out);
    return deletes_start && edges.start ? Outcome::kDeletedStart : Outcome::kWritten;
  }

  [[nodiscard]] bool separates(char32_t before, char32_t after) const override {
    return graphemes_.always_break(before, after) && map_.find(utf8::encode(after)) != "";
  }

 private:
  // Shorter graphemes are looked up whole, and a match of their start replaces all of them.
  static constexpr std::size_t kLongGrapheme = 6;

  // Returns Writer::deletes_start().
  bool map_text(const TextView& text, TextBuffer& out) const {
    Writer writer(text, out);
    PrefixFilter::Search notable(notable_, text);
    for (std::size_t done = 0; done < text.size();) {
      const std::size_t found = notable.next(done);
      std::size_t begin = found;
      if (done < found && found < text.size()) {
        // Of the characters that were passed, only the last can be part of a longer grapheme.
        const utf8::Char last = utf8::before(text.bytes, found);
        if (!graphemes_.always_break(last.code, utf8::at(text.bytes, found).code)) {
          begin -= last.size;
        }
      }
      if (begin > done) {
        ascii_.copy(text.bytes.substr(done, begin - done), out.room(begin - done));
        writer.keep(done, begin - done);
      }
      if (begin == text.size()) break;
      done = graphemes_.end_of(text.bytes, begin);
      map_grapheme(text.bytes, begin, done, writer);
    }
    return writer.deletes_start();
  }

  void map_grapheme(std::string_view text, std::size_t begin, std::size_t end,
                    Writer& writer) const {
    if (end - begin < kLongGrapheme && end - begin > utf8::size_from_lead(text[begin])) {
      if (const auto whole = map_.find(text.substr(begin, end - begin))) {
        writer.replace(begin, end, *whole);
        return;
      }
    }
    while (begin < end) {
      const std::string_view character = text.substr(begin, utf8::size_from_lead(text[begin]));
      writer.replace(begin, begin + character.size(), map_.find(character).value_or(character));
      begin += character.size();
    }
  }

  Charsmap map_;
  AsciiMap ascii_;
  // All but the solitary characters that stay as they are or that ascii_ maps.
  PrefixFilter notable_;
  Graphemes graphemes_;
};

}  // namespace

NormalizerPtr make_precompiled(Charsmap map, Kernel kernel, bool tuned) {
  return std::make_unique<Precompiled>(std::move(map), kernel, tuned);
}

}  // namespace tokserve::tokenizers
