#include "tokenizers/unicode/properties.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "base/utf8.hpp"

namespace tokserve::tokenizers::unicode {
namespace {

struct NamedProperty {
  std::string_view name;
  std::uint32_t begin;  // In kPropertyBounds.
  std::uint32_t size;
};

#include "tokenizers/unicode/generated/cases.inc"
#include "tokenizers/unicode/generated/graphemes.inc"
#include "tokenizers/unicode/generated/properties.inc"
#include "tokenizers/unicode/generated/scripts.inc"
#include "tokenizers/unicode/generated/sets.inc"

// The characters that Unicode 16, the version of kProperties, added to 15.1.
constexpr char32_t kNewInVersion16[] = {
    0x897,   0x898,   0x1B4E,  0x1B50,  0x1B7F,  0x1B80,  0x1C89,  0x1C8B,  0x2427,  0x242A,
    0x31E4,  0x31E6,  0xA7CB,  0xA7CE,  0xA7DA,  0xA7DD,  0x105C0, 0x105F4, 0x10D40, 0x10D66,
    0x10D69, 0x10D86, 0x10D8E, 0x10D90, 0x10EC2, 0x10EC5, 0x10EFC, 0x10EFD, 0x11380, 0x1138A,
    0x1138B, 0x1138C, 0x1138E, 0x1138F, 0x11390, 0x113B6, 0x113B7, 0x113C1, 0x113C2, 0x113C3,
    0x113C5, 0x113C6, 0x113C7, 0x113CB, 0x113CC, 0x113D6, 0x113D7, 0x113D9, 0x113E1, 0x113E3,
    0x116D0, 0x116E4, 0x11BC0, 0x11BE2, 0x11BF0, 0x11BFA, 0x11F5A, 0x11F5B, 0x13460, 0x143FB,
    0x16100, 0x1613A, 0x16D40, 0x16D7A, 0x18CFF, 0x18D00, 0x1CC00, 0x1CCFA, 0x1CD00, 0x1CEB4,
    0x1E5D0, 0x1E5FB, 0x1E5FF, 0x1E600, 0x1F8B2, 0x1F8BC, 0x1F8C0, 0x1F8C2, 0x1FA89, 0x1FA8A,
    0x1FA8F, 0x1FA90, 0x1FABE, 0x1FABF, 0x1FAC6, 0x1FAC7, 0x1FADC, 0x1FADD, 0x1FADF, 0x1FAE0,
    0x1FAE9, 0x1FAEA, 0x1FBCB, 0x1FBF0};

}  // namespace

const CodePointSet& whitespace() {
  static const CodePointSet set(kWhitespace);
  return set;
}

const CodePointSet& word_characters() {
  static const CodePointSet set(kWord);
  return set;
}

CodePointSet numeric() { return CodePointSet(kNumeric); }
CodePointSet punctuation() { return CodePointSet(kPunctuation); }
CodePointSet bert_removed() { return CodePointSet(kBertRemoved); }
CodePointSet bert_chinese() { return CodePointSet(kBertChinese); }
CodePointSet bert_accents() { return CodePointSet(kBertAccent); }
CodePointSet combining_marks() { return CodePointSet(kCombiningMark); }
CodePointSet nmt_removed() { return CodePointSet(kNmtRemoved); }
CodePointSet nmt_spaces() { return CodePointSet(kNmtSpace); }

std::size_t skip_whitespace(std::string_view text, std::size_t position) {
  while (position < text.size() && is_whitespace(utf8::at(text, position).code)) {
    position += utf8::size_from_lead(text[position]);
  }
  return position;
}

std::size_t skip_whitespace_back(std::string_view text, std::size_t position, std::size_t limit) {
  while (position > limit && is_whitespace(utf8::before(text, position).code)) {
    position -= utf8::before(text, position).size;
  }
  return position;
}

std::optional<CodePointSet> find_property(std::string_view name) {
  std::string key;
  for (const char c : name) {
    if (c == ' ' || c == '-' || c == '_') continue;
    key += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  if (key == "age=15.1") return ~(property("Cn") | CodePointSet(kNewInVersion16));
  const auto* found = std::ranges::lower_bound(kProperties, key, {}, &NamedProperty::name);
  if (found == std::end(kProperties) || found->name != key) return std::nullopt;
  return CodePointSet(std::span(kPropertyBounds).subspan(found->begin, found->size));
}

CodePointSet property(std::string_view name) {
  if (auto found = find_property(name)) return *std::move(found);
  throw std::logic_error("no Unicode property is named " + std::string(name));
}

std::span<const CaseMapping> lowercase_mappings() noexcept { return kLowercase; }
std::span<const CaseMapping> case_groups() noexcept { return kCaseGroups; }
std::span<const CaseMapping> case_expansions() noexcept { return kCaseExpansions; }
std::span<const ValueRun> script_runs() noexcept { return kScripts; }
std::span<const ValueRun> grapheme_class_runs() noexcept { return kGraphemeClasses; }

}  // namespace tokserve::tokenizers::unicode
