#include "tokenizers/normalizers/character_map.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "tokenizers/kernels/ascii_map.hpp"
#include "tokenizers/kernels/prefix_filter.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::tokenizers {
namespace {

class CharacterMap final : public Normalizer {
 public:
  CharacterMap(CharacterRules rules, Kernel kernel)
      : rules_(std::move(rules)), ascii_(kernel), others_(kernel) {
    for (char32_t code = 0; code < 0x80; ++code) {
      const std::u32string to = rules_.applied_to({&code, 1});
      if (to.size() == 1 && to[0] < 0x80) {
        ascii_.set(static_cast<char>(code), static_cast<char>(to[0]));
      } else {
        others_.add_characters(code, code + 1);
      }
    }
    for (const auto [begin, end] : rules_.ruled()) {
      others_.add_characters(std::max(begin, U'\x80'), end);
    }
  }

  Outcome apply(const TextView& text, Edges /*edges*/, TextBuffer& out) const override {
    PrefixFilter::Search others(others_, text);
    for (std::size_t done = 0; done < text.size();) {
      const std::size_t at = others.next(done);
      if (at > done) {
        ascii_.copy(text.bytes.substr(done, at - done), out.room(at - done));
        out.keep(text, done, at - done);
      }
      done = at < text.size() ? at + map(text, at, out) : at;
    }
    return Outcome::kWritten;
  }

  [[nodiscard]] bool separates(char32_t /*before*/, char32_t /*after*/) const override {
    return true;
  }

 private:
  // Returns the character's size.
  std::size_t map(const TextView& text, std::size_t at, TextBuffer& out) const {
    const utf8::Char c = utf8::at(text.bytes, at);
    switch (const std::uint16_t rule = rules_.rule(c.code)) {
      case CharacterRules::kKeep: out.append(c.code, text.origin(at)); break;
      case CharacterRules::kRemove: break;
      case CharacterRules::kSetApart: {
        char* const room = out.room(utf8::kMaxBytes + 2);
        std::memcpy(room + 1, &text.bytes[at], utf8::kMaxBytes);
        room[0] = room[c.size + 1] = ' ';
        out.keep_as(c.size + 2, text.origin(at));
        break;
      }
      default: out.append(rules_.replacement(rule), text.origin(at));
    }
    return c.size;
  }

  CharacterRules rules_;
  AsciiMap ascii_;
  PrefixFilter others_;  // The characters that change, other than by ascii_.
};

}  // namespace

void CharacterRules::replace(const CodePointSet& characters, std::u32string_view replacement) {
  set(characters, static_cast<std::uint16_t>(kFirstReplacement + replacements_.size()));
  std::string& bytes = replacements_.emplace_back();
  for (const char32_t code : replacement) bytes += utf8::encode(code);
}

void CharacterRules::set(const CodePointSet& characters, std::uint16_t rule) {
  rule_of_.set(characters, rule);
  characters.for_each_range(
      [this](char32_t begin, char32_t end) { ruled_.push_back({begin, end}); });
}

std::u32string CharacterRules::applied_to(std::u32string_view text) const {
  std::u32string result;
  for (const char32_t code : text) {
    switch (rule(code)) {
      case kKeep: result += code; break;
      case kRemove: break;
      case kSetApart: result += {U' ', code, U' '}; break;
      default: result += utf8::to_code_points(replacement(rule(code)));
    }
  }
  return result;
}

void CharacterRules::lowercase() {
  for (const auto& mapping : unicode::lowercase_mappings()) {
    replace(CodePointSet::of(mapping.from), mapping.to());
  }
}

NormalizerPtr make_character_map(CharacterRules rules, Kernel kernel) {
  return std::make_unique<CharacterMap>(std::move(rules), kernel);
}

NormalizerPtr make_lowercase(Kernel kernel) {
  CharacterRules rules;
  rules.lowercase();
  return make_character_map(std::move(rules), kernel);
}

NormalizerPtr make_strip_accents(Kernel kernel) {
  CharacterRules rules;
  rules.remove(unicode::combining_marks());
  return make_character_map(std::move(rules), kernel);
}

NormalizerPtr make_nmt(Kernel kernel) {
  CharacterRules rules;
  rules.replace(unicode::nmt_spaces(), U" ");
  rules.remove(unicode::nmt_removed());
  return make_character_map(std::move(rules), kernel);
}

}  // namespace tokserve::tokenizers
