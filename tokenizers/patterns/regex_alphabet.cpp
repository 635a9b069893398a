#include "tokenizers/patterns/regex_alphabet.hpp"

#include <map>
#include <set>

#include "base/errors.hpp"
#include "base/utf8.hpp"

namespace tokserve::tokenizers {

RegexAlphabet::RegexAlphabet(const std::vector<CodePointSet>& sets) {
  constexpr char32_t kFirstSurrogate = 0xD800;
  for (char32_t code = 0; code < 0x80; ++code) {
    symbols_.set(code, static_cast<std::uint16_t>(code));
    examples_ += code;
  }

  std::set<char32_t> bounds{0x80, kCodePointLimit};
  for (const CodePointSet& set : sets) bounds.insert(set.bounds().begin(), set.bounds().end());

  std::map<std::vector<bool>, std::uint16_t> symbol_by_membership;
  std::vector<bool> membership(sets.size());
  for (auto begin = bounds.find(0x80); *begin != kCodePointLimit; ++begin) {
    for (std::size_t i = 0; i < sets.size(); ++i) membership[i] = sets[i].contains(*begin);
    const auto [entry, is_new] = symbol_by_membership.try_emplace(membership, examples_.size());
    if (is_new) examples_ += *begin;
    if (examples_.size() > kFirstSurrogate) throw LoadError("the regex has too many characters");
    symbols_.set(*begin, *std::next(begin), entry->second);
  }
}

CodePointSet RegexAlphabet::symbols_of(const CodePointSet& set) const {
  std::u32string symbols;
  for (char32_t symbol = 0; symbol < examples_.size(); ++symbol) {
    if (set.contains(examples_[symbol])) symbols += symbol;
  }
  return CodePointSet::of(symbols);
}

void RegexAlphabet::transliterate(std::string_view text, Buffer<char>& symbols,
                                  Buffer<std::uint32_t>& positions) const {
  // A symbol of 3 bytes may stand for a character of 2.
  const std::size_t most = text.size() + text.size() / 2 + utf8::kMaxBytes;
  char* symbol = symbols.room(most);
  std::uint32_t* position = positions.room(most);
  for (std::uint32_t i = 0; i < text.size();) {
    const utf8::Char c = utf8::at(text, i);
    const std::uint32_t size = utf8::encode(symbols_[c.code], symbol);
    *position = i;
    symbol += size;
    position += size;
    i += c.size;
  }
  *position++ = static_cast<std::uint32_t>(text.size());
  symbols.set_end(symbol);
  positions.set_end(position);
}

}  // namespace tokserve::tokenizers
