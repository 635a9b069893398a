#include "tokenizers/normalizers/edits.hpp"

#include <utility>

#include "tokenizers/unicode/byte_alphabet.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::tokenizers {
namespace {

class Strip final : public Normalizer {
 public:
  Strip(bool left, bool right) : left_(left), right_(right) {}

  Outcome apply(const TextView& text, Edges edges, TextBuffer& out) const override {
    const std::size_t begin = left_ && edges.start ? unicode::skip_whitespace(text.bytes, 0) : 0;
    const std::size_t end = right_ && edges.end
                                ? unicode::skip_whitespace_back(text.bytes, text.size(), begin)
                                : text.size();
    if (end - begin == text.size()) return Outcome::kUnchanged;
    out.copy(text, begin, end);
    return Outcome::kWritten;
  }

  [[nodiscard]] bool separates(char32_t before, char32_t /*after*/) const override {
    return !unicode::is_whitespace(before);
  }

 private:
  bool left_;
  bool right_;
};

class Prepend final : public Normalizer {
 public:
  explicit Prepend(std::string prefix) : prefix_(std::move(prefix)) {}

  Outcome apply(const TextView& text, Edges edges, TextBuffer& out) const override {
    if (!edges.start) return Outcome::kUnchanged;
    out.append(prefix_, text.origin(0));
    if (!prefix_.empty()) {
      out.copy(text, 0, text.size());
      return Outcome::kWritten;
    }
    // The reference takes the first character after an empty prefix for an inserted one.
    const utf8::Char first = utf8::at(text.bytes, 0);
    out.append(first.code, text.base | kEmptyOrigin);
    out.copy(text, first.size, text.size());
    return Outcome::kWritten;
  }

  [[nodiscard]] bool separates(char32_t /*before*/, char32_t /*after*/) const override {
    return true;
  }

 private:
  std::string prefix_;
};

class Replace final : public Normalizer {
 public:
  Replace(PatternPtr pattern, std::string replacement)
      : pattern_(std::move(pattern)), replacement_(std::move(replacement)) {}

  Outcome apply(const TextView& text, Edges /*edges*/, TextBuffer& out) const override {
    Buffer<Span> matches;
    pattern_->find_all(text.bytes, matches);
    if (matches.empty()) return Outcome::kUnchanged;
    std::size_t done = 0;
    for (const Span match : matches) {
      out.copy(text, done, match.begin);
      out.append(replacement_,
                 match.end > 0 ? text.origin(match.end - 1) : text.base | kEmptyOrigin);
      done = match.end;
    }
    out.copy(text, done, text.size());
    return Outcome::kWritten;
  }

  [[nodiscard]] bool separates(char32_t before, char32_t after) const override {
    return pattern_->matched(before) == Pattern::Matched::kNever ||
           pattern_->matched(after) == Pattern::Matched::kNever;
  }

 private:
  PatternPtr pattern_;
  std::string replacement_;
};

class ByteLevel final : public Normalizer {
 public:
  Outcome apply(const TextView& text, Edges /*edges*/, TextBuffer& out) const override {
    spell_bytes(text, out);
    return Outcome::kWritten;
  }

  [[nodiscard]] bool separates(char32_t /*before*/, char32_t /*after*/) const override {
    return true;
  }
};

}  // namespace

void spell_bytes(const TextView& text, TextBuffer& out) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    out.append(byte_alphabet::kLetters[utf8::byte(text.bytes[i])], text.origin(i));
  }
}

NormalizerPtr make_strip(bool left, bool right) { return std::make_unique<Strip>(left, right); }

NormalizerPtr make_prepend(std::string prefix) {
  return std::make_unique<Prepend>(std::move(prefix));
}

NormalizerPtr make_replace(PatternPtr pattern, std::string replacement) {
  return std::make_unique<Replace>(std::move(pattern), std::move(replacement));
}

NormalizerPtr make_byte_level_normalizer() { return std::make_unique<ByteLevel>(); }

}  // namespace tokserve::tokenizers
