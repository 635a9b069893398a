#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "tokenizers/unicode/code_point_set.hpp"

// Unicode as the reference sees it. Each of its parts has its own version of the standard, so
// the tables come from asking it (scripts/make_unicode_tables.py), and never from the system.
namespace tokserve::tokenizers::unicode {

// The classes of the components that use no regex.
[[nodiscard]] const CodePointSet& whitespace();
[[nodiscard]] const CodePointSet& word_characters();
[[nodiscard]] CodePointSet numeric();
[[nodiscard]] CodePointSet punctuation();
[[nodiscard]] CodePointSet bert_removed();
[[nodiscard]] CodePointSet bert_chinese();
[[nodiscard]] CodePointSet bert_accents();
[[nodiscard]] CodePointSet combining_marks();
[[nodiscard]] CodePointSet nmt_removed();
[[nodiscard]] CodePointSet nmt_spaces();

[[nodiscard]] inline bool is_whitespace(char32_t code) {
  if (code < 0x80) return code == ' ' || (code >= '\t' && code <= '\r');
  return whitespace().contains(code);
}

// The end of the whitespace that starts at `position`.
[[nodiscard]] std::size_t skip_whitespace(std::string_view text, std::size_t position);
// The start of the whitespace that ends at `position`, but not before `limit`.
[[nodiscard]] std::size_t skip_whitespace_back(std::string_view text, std::size_t position,
                                               std::size_t limit);

// What \p{name} matches in a regex; ":name:" is the POSIX class. Case, spaces, hyphens and
// underscores in the name do not matter. The only age is "Age=15.1", that of llama.cpp's tables.
[[nodiscard]] std::optional<CodePointSet> find_property(std::string_view name);
[[nodiscard]] CodePointSet property(std::string_view name);  // Of a name that exists.

struct CaseMapping {
  char32_t from;
  std::array<char32_t, 3> codes;  // Unused places hold 0.

  [[nodiscard]] std::u32string_view to() const noexcept {
    const std::u32string_view all(codes.data(), codes.size());
    return all.substr(0, all.find(U'\0'));
  }
};

// Each is sorted by `from`.
[[nodiscard]] std::span<const CaseMapping> lowercase_mappings() noexcept;
// Characters that a regex takes as equal but for case map to the lowest of them.
[[nodiscard]] std::span<const CaseMapping> case_groups() noexcept;
// Characters that fold to several, as ß does to ss.
[[nodiscard]] std::span<const CaseMapping> case_expansions() noexcept;

// The value holds from `begin` up to the next run. Before the first and in the last it is 0.
struct ValueRun {
  char32_t begin;
  std::uint8_t value;
};

// A number for each script that UnicodeScripts tells apart; 0 goes with any.
[[nodiscard]] std::span<const ValueRun> script_runs() noexcept;
[[nodiscard]] std::span<const ValueRun> grapheme_class_runs() noexcept;

}  // namespace tokserve::tokenizers::unicode
