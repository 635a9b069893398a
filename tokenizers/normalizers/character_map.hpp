#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tokenizers/normalizers/normalizer.hpp"
#include "tokenizers/simd/kernel.hpp"
#include "tokenizers/unicode/code_point_map.hpp"

namespace tokserve {

// What to do with each character, whatever stands around it. A later rule replaces an earlier.
class CharacterRules {
 public:
  enum : std::uint16_t { kKeep, kRemove, kSetApart, kFirstReplacement };

  void remove(const CodePointSet& characters) { rule_of_.set(characters, kRemove); }
  void set_apart_by_spaces(const CodePointSet& characters) { rule_of_.set(characters, kSetApart); }
  void replace(const CodePointSet& characters, std::u32string_view replacement);
  void lowercase();

  [[nodiscard]] std::uint16_t rule(char32_t code) const noexcept { return rule_of_[code]; }
  [[nodiscard]] const std::u32string& replacement(std::uint16_t rule) const noexcept {
    return replacements_[rule - kFirstReplacement];
  }

 private:
  CodePointMap<std::uint16_t> rule_of_;
  std::vector<std::u32string> replacements_;
};

[[nodiscard]] NormalizerPtr make_character_map(CharacterRules rules, Kernel kernel);

[[nodiscard]] NormalizerPtr make_lowercase(Kernel kernel);
[[nodiscard]] NormalizerPtr make_strip_accents(Kernel kernel);
[[nodiscard]] NormalizerPtr make_nmt(Kernel kernel);

}  // namespace tokserve
