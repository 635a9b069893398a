#include "tokenizers/unicode/graphemes.hpp"

#include "base/utf8.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::tokenizers {

// In the order of GRAPHEME_CLASSES in scripts/make_unicode_tables.py.
enum class Graphemes::Class : std::uint8_t {
  kOther,
  kCr,
  kLf,
  kControl,
  kPlainExtend,  // Extends a cluster, but ends a conjunct.
  kZwj,
  kRegional,
  kPrepend,
  kSpacingMark,
  kL,
  kV,
  kT,
  kLv,
  kLvt,
  kPictograph,
  kConsonant,
  kExtend,
  kLinker,
};

Graphemes::Graphemes() {
  const auto runs = unicode::grapheme_class_runs();
  for (std::size_t i = 0; i + 1 < runs.size(); ++i) {
    classes_.set(runs[i].begin, runs[i + 1].begin, static_cast<Class>(runs[i].value));
  }
}

bool Graphemes::always_join(Class before, Class after) noexcept {
  using enum Class;
  const auto is_control = [](Class c) { return c == kCr || c == kLf || c == kControl; };
  if (is_control(before) || is_control(after)) return before == kCr && after == kLf;
  if (before == kPrepend) return true;
  switch (after) {
    case kPlainExtend:
    case kExtend:
    case kLinker:
    case kZwj:
    case kSpacingMark: return true;
    case kL:
    case kLv:
    case kLvt: return before == kL;
    case kV: return before == kL || before == kLv || before == kV;
    case kT: return before == kLv || before == kV || before == kLvt || before == kT;
    default: return false;
  }
}

bool Graphemes::always_break(char32_t before, char32_t after) const noexcept {
  using enum Class;
  const Class left = classes_[before];
  const Class right = classes_[after];
  const bool in_conjunct = left == kExtend || left == kLinker || left == kZwj;
  return !always_join(left, right) && (right != kConsonant || !in_conjunct) &&
         (right != kPictograph || left != kZwj) && (right != kRegional || left != kRegional);
}

bool Graphemes::is_solitary(char32_t code) const noexcept {
  using enum Class;
  switch (classes_[code]) {
    case kOther:
    case kLf:
    case kControl:
    case kLv:
    case kLvt:
    case kPictograph:
    case kConsonant: return true;
    default: return false;
  }
}

std::size_t Graphemes::end_of(std::string_view text, std::size_t begin) const noexcept {
  using enum Class;
  // The class that may join next because of all that came before it, or kOther.
  Class awaited = kOther;
  Class base = kOther;  // The consonant or pictograph that marks are extending.
  bool linked = false;
  Class before = kOther;
  std::size_t position = begin;
  while (position < text.size()) {
    const utf8::Char c = utf8::at(text, position);
    const Class current = classes_[c.code];
    const bool is_awaited = current == awaited && awaited != kOther;
    if (position > begin && !is_awaited && !always_join(before, current)) break;

    const bool extends_conjunct = current == kExtend || current == kLinker || current == kZwj;
    const bool extends_emoji = (extends_conjunct || current == kPlainExtend) && before != kZwj;
    awaited = kOther;
    if (base == kConsonant && extends_conjunct) {
      linked = linked || current == kLinker;
      if (linked) awaited = kConsonant;
    } else if (base == kPictograph && extends_emoji) {
      if (current == kZwj) awaited = kPictograph;
    } else {
      base = current;
      linked = false;
      if (current == kRegional && !is_awaited) awaited = kRegional;
    }
    before = current;
    position += c.size;
  }
  return position;
}

}  // namespace tokserve::tokenizers
