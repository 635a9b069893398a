#include "tokenizers/normalizers/character_map.hpp"

#include <utility>

#include "tokenizers/simd/ascii_map.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve {
namespace {

class CharacterMap final : public Normalizer {
 public:
  CharacterMap(CharacterRules rules, Kernel kernel) : rules_(std::move(rules)), ascii_(kernel) {
    for (char32_t code = 0; code < 0x80; ++code) {
      const std::uint16_t rule = rules_.rule(code);
      if (rule == CharacterRules::kRemove || rule == CharacterRules::kSetApart) continue;
      const std::u32string to =
          rule == CharacterRules::kKeep ? std::u32string{code} : rules_.replacement(rule);
      if (to.size() == 1 && to[0] < 0x80)
        ascii_.set(static_cast<char>(code), static_cast<char>(to[0]));
    }
  }

  Outcome apply(const TextView& text, Edges /*edges*/, TextBuffer& out) const override {
    for (std::size_t i = 0; i < text.size();) {
      if (ascii_.maps(text.bytes[i])) {
        const std::size_t size = ascii_.map_prefix(text.bytes.substr(i), out.room(text.size() - i));
        out.keep(text, i, size);
        i += size;
      } else {
        const utf8::Char c = utf8::at(text.bytes, i);
        map(c.code, text.origin(i), out);
        i += c.size;
      }
    }
    return Outcome::kWritten;
  }

  [[nodiscard]] bool separates(char32_t /*before*/, char32_t /*after*/) const override {
    return true;
  }

 private:
  void map(char32_t code, Origin origin, TextBuffer& out) const {
    switch (const std::uint16_t rule = rules_.rule(code)) {
      case CharacterRules::kKeep: out.append(code, origin); break;
      case CharacterRules::kRemove: break;
      case CharacterRules::kSetApart:
        for (const char32_t part : {U' ', code, U' '}) out.append(part, origin);
        break;
      default:
        for (const char32_t part : rules_.replacement(rule)) out.append(part, origin);
    }
  }

  CharacterRules rules_;
  AsciiMap ascii_;
};

}  // namespace

void CharacterRules::replace(const CodePointSet& characters, std::u32string_view replacement) {
  rule_of_.set(characters, static_cast<std::uint16_t>(kFirstReplacement + replacements_.size()));
  replacements_.emplace_back(replacement);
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

}  // namespace tokserve
