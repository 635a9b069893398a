#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tokenizers/kernels/kernel.hpp"
#include "tokenizers/normalizers/normalizer.hpp"
#include "tokenizers/unicode/code_point_map.hpp"

namespace tokserve::tokenizers {

// What to do with each character, whatever stands around it. A later rule replaces an earlier.
class CharacterRules {
 public:
  enum : std::uint16_t { kKeep, kRemove, kSetApart, kFirstReplacement };
  struct Range {
    char32_t begin;
    char32_t end;
  };

  void remove(const CodePointSet& characters) { set(characters, kRemove); }
  void set_apart_by_spaces(const CodePointSet& characters) { set(characters, kSetApart); }
  void replace(const CodePointSet& characters, std::u32string_view replacement);
  void lowercase();

  [[nodiscard]] std::uint16_t rule(char32_t code) const noexcept { return rule_of_[code]; }
  [[nodiscard]] const std::string& replacement(std::uint16_t rule) const noexcept {
    return replacements_[rule - kFirstReplacement];
  }
  [[nodiscard]] std::u32string applied_to(std::u32string_view text) const;
  // The characters that have a rule, as ranges that may overlap.
  [[nodiscard]] const std::vector<Range>& ruled() const noexcept { return ruled_; }

 private:
  void set(const CodePointSet& characters, std::uint16_t rule);

  CodePointMap<std::uint16_t> rule_of_;
  std::vector<std::string> replacements_;
  std::vector<Range> ruled_;
};

[[nodiscard]] NormalizerPtr make_character_map(CharacterRules rules, Kernel kernel);

[[nodiscard]] NormalizerPtr make_lowercase(Kernel kernel);
[[nodiscard]] NormalizerPtr make_strip_accents(Kernel kernel);
[[nodiscard]] NormalizerPtr make_nmt(Kernel kernel);

}  // namespace tokserve::tokenizers
