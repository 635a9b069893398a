#include "core/chunking/abbreviations.hpp"

#include <unicode/uchar.h>
#include <unicode/ures.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <string>

#include "base/utf8.hpp"
#include "core/chunking/icu_breaks.hpp"

// ICU can apply its lists itself, but takes any word that ends like an entry for one: with "A." it
// would join "NASA. Next". So we read the lists, and match whole words.
namespace tokserve::core {
namespace {

using AbbreviationSet = std::set<std::string, std::less<>>;

constexpr std::size_t kLongestAbbreviation = 16;  // In bytes.

// Its other lists are full of English words, such as "may.", "end." and "out.".
constexpr std::array kListedLanguages = {"en", "ru"};
// Common ones that those two lack, and that seldom end a sentence.
constexpr std::array kUnlistedAbbreviations = {
    "Dr.",  "Drs.",  "St.",   "Jr.",   "Sr.",   "Messrs.", "Gen.", "Gov.",  "Sen.", "Hon.",
    "e.g.", "i.e.",  "cf.",   "viz.",  "Fig.",  "Figs.",   "Eq.",  "Vol.",  "Apr.", "Jul.",
    "Oct.", "Hr.",   "Fr.",   "z.B.",  "d.h.",  "bzw.",    "vgl.", "Mme.",  "MM.",  "Mlle.",
    "Sra.", "Srta.", "Dra.",  "Sres.", "Dott.", "Sig.",    "Dhr.", "Mevr.", "Ing.", "p.",
    "ggf.", "evtl.", "inkl.", "exkl.", "zzgl.", "bspw.",   "sog.", "Vgl.",  "bzgl."};
// Its English list has these, which more often end a sentence as words, names or units.
constexpr std::array kOrdinaryWords = {
    "Act.", "All.", "As.",  "By.",  "Cap.",  "Card.", "Do.",   "Go.", "Hat.", "In.",
    "Is.",  "Jam.", "Job.", "Joe.", "Link.", "Long.", "Mart.", "OK.", "Ok.",  "On.",
    "Or.",  "PC.",  "Pro.", "To.",  "Up.",   "Hz.",   "Kb.",   "Mb.", "Gb."};

void add_icu_list(const char* language, AbbreviationSet& set) {
  using Bundle = icu::LocalUResourceBundlePointer;
  UErrorCode status = U_ZERO_ERROR;
  const Bundle rules(ures_open("ICUDATA-brkitr", language, &status));
  const Bundle exceptions(ures_getByKey(rules.getAlias(), "exceptions", nullptr, &status));
  const Bundle list(ures_getByKey(exceptions.getAlias(), "SentenceBreak", nullptr, &status));
  for (std::int32_t i = 0; i < ures_getSize(list.getAlias()); ++i) {
    std::array<char, 256> buffer{};
    auto size = static_cast<std::int32_t>(buffer.size());
    const char* entry = ures_getUTF8StringByIndex(list.getAlias(), i, buffer.data(), &size,
                                                  /*forceCopy=*/1, &status);
    check_icu(status);
    set.emplace(entry, static_cast<std::size_t>(size));
  }
  check_icu(status);
}

const AbbreviationSet& abbreviations() {
  static const AbbreviationSet all = [] {
    AbbreviationSet set(kUnlistedAbbreviations.begin(), kUnlistedAbbreviations.end());
    for (const char* language : kListedLanguages) add_icu_list(language, set);
    for (const char* word : kOrdinaryWords) set.erase(word);
    return set;
  }();
  return all;
}

bool is_initials(std::string_view word) noexcept {
  while (!word.empty()) {
    const utf8::Char letter = utf8::at(word, 0);
    word.remove_prefix(letter.size);
    if (u_isupper(static_cast<UChar32>(letter.code)) == 0 || !word.starts_with('.')) return false;
    word.remove_prefix(1);
  }
  return true;
}

// Whether a letter after the text is the end of a word, as in "25 °C", "I/O" and "USB-C".
bool ends_inside_word(std::string_view text) noexcept {
  if (text.empty()) return false;
  const utf8::Char joiner = utf8::before(text, text.size());
  if (joiner.code == U'°') return true;
  text.remove_suffix(joiner.size);
  return std::u32string_view(U"/&-'’").find(joiner.code) != std::u32string_view::npos &&
         !text.empty() &&
         u_isalnum(static_cast<UChar32>(utf8::before(text, text.size()).code)) != 0;
}

// Letters without case are left out, since their scripts may put no space before a name.
bool may_be_in_abbreviation(char32_t code) noexcept {
  constexpr std::uint32_t kCategories = U_GC_LU_MASK | U_GC_LL_MASK | U_GC_ND_MASK | U_GC_PC_MASK;
  return code == '.' || (U_GET_GC_MASK(static_cast<UChar32>(code)) & kCategories) != 0;
}

}  // namespace

bool ends_in_abbreviation(std::string_view text) {
  if (!text.ends_with('.')) return false;
  std::size_t begin = text.size();
  while (begin > 0) {
    const utf8::Char last = utf8::before(text, begin);
    if (!may_be_in_abbreviation(last.code)) break;
    begin -= last.size;
    if (text.size() - begin > kLongestAbbreviation) return false;
  }
  const std::string_view word = text.substr(begin);
  return is_initials(word) ? !ends_inside_word(text.substr(0, begin))
                           : abbreviations().contains(word);
}

}  // namespace tokserve::core
