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
