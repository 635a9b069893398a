#include "core/chunking/joining_stops.hpp"

#include <unicode/uchar.h>

#include <algorithm>
#include <string>

#include "base/utf8.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::core {
namespace {

constexpr std::size_t kLongestWord = 32;  // In bytes.
constexpr std::size_t kWidestGap = 16;

// Each list is in lower case, with a space on both sides of every word.

// Abbreviations that a numeral follows.
constexpr std::string_view kNumberedWords =
    " sec secs sect subsec art arts no nos nr num núm fig figs tab tbl ch chap chaps cap kap para "
    "paras par pp pg pág vol vols bd eq eqs eqn thm lem def prop cor alg ex app ref refs op pt rev "
    "ver ed cl reg sched tel approx ca abs abb anm rn rz ziff hs aufl al blz str s p n v "
    "jan feb mar apr jun jul aug sep sept oct okt nov dec dez ст рис гл табл стр п с т ч ";
// Those of them that also end sentences as words, and so may stand before the pronoun "I".
constexpr std::string_view kAlsoWords = " no art arts app ed al cap jan ";
constexpr std::string_view kVerbsOfSaying = " say says said answered replied vote voted ";
// The longer parts of abbreviations such as "v. Chr." and "p. ex.".
constexpr std::string_view kLongerParts = " chr zt hd bsp allg dgl ff ex ej ";
constexpr std::string_view kPairsThatNeverEnd = " d.h i.e e.g z.b p.ex p.ej т.е т.к ";
constexpr std::string_view kPairsThatOftenEnd = " a.m p.m т.д т.п ";

// German, which alone has a capital after most ordinals, and its neighbours' articles.
constexpr std::string_view kWordsBeforeOrdinals =
    " der die das den dem des det am im vom zum zur beim ins ans aufs fürs ein eine einem einen "
    "einer eines sein seine seinem seinen seiner seines ihr ihre ihrem ihren ihrer ihres mein "
    "meine "
    "meinem meinen meiner meines dein deine deinem deinen unser unsere unserem unseren unserer "
    "unseres jede jeder jedem jeden jedes diese dieser diesem diesen dieses dessen deren ";
constexpr std::string_view kWordsBetweenOrdinals = " und oder bis bzw og ";
constexpr std::string_view kWordsAfterOrdinals =
    " januar jänner februar märz mai juni juli oktober dezember okt dez jahrhundert jahrhunderts "
    "jahrtausend jh weltkrieg weltkriegs weltkrieges auflage aufl bundesliga liga klasse etage "
    "stockwerk og geburtstag jahrestag lebensjahr spieltag halbjahr quartal advent fc "
    "dünya yüzyıl sınıf cadde sokak ordu ";
// In English these may begin a sentence.
constexpr std::string_view kSharedMonths =
    " april august september november jan feb apr aug sep sept nov ";
constexpr std::string_view kWordsBeforeDates =
    " ab seit bis und oder per stand montag dienstag mittwoch donnerstag freitag samstag sonntag ";
// These begin a sentence, even in a text without capitals.
constexpr std::string_view kSentenceOpeners =
    " er sie es wir ich dann danach the it he she we they you this that these there then but and "
    "his her its now when what ";
constexpr std::string_view kOpenersWithCapital =
    " der die das den dem ein eine du ihr man dies diese dieser dieses dabei daher damit dort da "
    "doch aber und auch so nun jetzt heute später außerdem deshalb im am in an auf bei mit nach "
    "von "
    "vor für zu um als wenn was wer wie wo ";

bool is_listed(std::string_view word, std::string_view list) {
  if (word.empty()) return false;
  std::string key = " ";
  for (const char32_t code : utf8::to_code_points(word)) {
    key += utf8::encode(static_cast<char32_t>(u_tolower(static_cast<UChar32>(code))));
  }
  return list.find(key + ' ') != std::string_view::npos;
}

bool is_word_character(char32_t code) noexcept {
  return u_isalnum(static_cast<UChar32>(code)) != 0 || code == '_';
}

bool begins_with_capital(std::string_view word) noexcept {
  return !word.empty() && u_isupper(static_cast<UChar32>(utf8::at(word, 0).code)) != 0;
}

bool begins_in_lower_case(std::string_view word) noexcept {
  return !word.empty() && u_islower(static_cast<UChar32>(utf8::at(word, 0).code)) != 0;
}

bool is_cased_letter(std::string_view word) noexcept {
  if (word.empty() || utf8::size_from_lead(word[0]) != word.size()) return false;
  return begins_with_capital(word) || begins_in_lower_case(word);
}

bool is_made_of(std::string_view word, std::string_view bytes) noexcept {
  return !word.empty() && word.find_first_not_of(bytes) == std::string_view::npos;
}

bool is_number(std::string_view word, std::size_t most_digits = kLongestWord) noexcept {
  return word.size() <= most_digits && is_made_of(word, "0123456789");
}

// Without C, D and M, which mostly spell other things.
bool is_roman_number(std::string_view word) noexcept { return is_made_of(word, "IVXL"); }

// A word, and the text on its far side from the stop.
struct Neighbour {
  std::string_view word;
  std::string_view rest;
};

Neighbour last_word_of(std::string_view text) {
  text = text.substr(0, tokenizers::unicode::skip_whitespace_back(text, text.size(), 0));
  std::size_t begin = text.size();
  while (begin > 0 && text.size() - begin < kLongestWord &&
         is_word_character(utf8::before(text, begin).code)) {
    begin -= utf8::before(text, begin).size;
  }
  return {text.substr(begin), text.substr(0, begin)};
}

Neighbour first_word_of(std::string_view text) {
  text.remove_prefix(tokenizers::unicode::skip_whitespace(text, 0));
  std::size_t end = 0;
  while (end < std::min(text.size(), kLongestWord) && is_word_character(utf8::at(text, end).code)) {
    end += utf8::at(text, end).size;
  }
  return {text.substr(0, end), text.substr(end)};
}

// The word before the stop that the text ends in, but for spaces. Empty if it ends otherwise.
Neighbour word_before_stop(std::string_view text) {
  text = text.substr(0, tokenizers::unicode::skip_whitespace_back(text, text.size(), 0));
  return text.ends_with('.') ? last_word_of(text.substr(0, text.size() - 1)) : Neighbour{};
}

bool opens_sentence(std::string_view word) {
  return begins_with_capital(word) &&
         (is_listed(word, kSentenceOpeners) || is_listed(word, kOpenersWithCapital));
}

// Not the end of "it's" or "km/h".
bool is_lone_letter(const Neighbour& last) noexcept {
  return is_cased_letter(last.word) && !last.rest.ends_with('\'') && !last.rest.ends_with("’") &&
         !last.rest.ends_with('/');
}

// Inside "z. B." and "v. Chr.", or after "u. a." and "i.d.R.".
bool joins_abbreviation(const Neighbour& last, const Neighbour& next) {
  const auto is_part = [](std::string_view word) {
    return is_cased_letter(word) || is_listed(word, kLongerParts);
  };
  if (is_lone_letter(last) && next.rest.starts_with('.') && is_part(next.word)) return true;
  const Neighbour first = word_before_stop(last.rest);
  if (!is_lone_letter(first) || !is_part(last.word)) return false;
  const std::string pair = std::string(first.word).append(".").append(last.word);
  return is_listed(pair, kPairsThatNeverEnd) ||
         (!is_listed(pair, kPairsThatOftenEnd) && !opens_sentence(next.word));
}

// As in "Sec. 5", "Eq. (3)", "Tab. A1" and "No. IV".
bool joins_numeral(const Neighbour& last, const Neighbour& next) {
  const bool is_bracketed = next.word.empty() && next.rest.starts_with('(');
  const std::string_view word = is_bracketed ? first_word_of(next.rest.substr(1)).word : next.word;
  const bool is_capital = begins_with_capital(last.word);
  const bool is_arabic =
      is_number(word.substr(0, 1)) || (is_capital && word.size() > 1 && is_number(word.substr(1)));
  if ((!is_arabic && !is_roman_number(word)) || !is_listed(last.word, kNumberedWords)) return false;
  if (last.word.size() == 1 && !is_lone_letter(last)) return false;

  if (word == "I" && (!is_capital || is_listed(last.word, kAlsoWords))) {
    return is_capital && (next.rest.find_first_of(",.;:)") == 0 || next.rest.starts_with(" §") ||
                          first_word_of(next.rest).word == "of");
  }
  // After a number it is a unit, as in "30 sec.", but not in "art. 3 al. 2".
  const Neighbour earlier = last_word_of(last.rest);
  const bool is_unit = is_number(earlier.word) && word_before_stop(earlier.rest).word.empty();
  return is_capital || (!is_unit && !is_listed(earlier.word, kVerbsOfSaying));
}

// As in "1. 5. 2024".
bool joins_date(const Neighbour& last, const Neighbour& next) {
  if (!is_number(last.word, 2)) return false;
  if (is_number(next.word, 2) && next.rest.starts_with('.')) return true;
  return is_number(next.word, 4) && is_number(word_before_stop(last.rest).word, 2);
}

// As in "am 1. Mai", "der 3. Platz" and "1. května".
bool joins_ordinal(const Neighbour& last, const Neighbour& next) {
  if (!is_number(last.word, 3) && !is_roman_number(last.word)) return false;
  if (next.word.empty() || is_number(next.word.substr(0, 1))) return joins_date(last, next);
  // The end of "1.5" or "1,000".
  if (last.rest.size() > 1 && is_made_of(last.rest.substr(last.rest.size() - 1), ".,:") &&
      is_number(last.rest.substr(last.rest.size() - 2, 1))) {
    return false;
  }
  if (is_listed(next.word, kWordsAfterOrdinals)) return true;

  const Neighbour earlier = last_word_of(last.rest);
  const bool is_announced =
      (is_listed(earlier.word, kWordsBeforeOrdinals) && last_word_of(earlier.rest).word != "I") ||
      (is_listed(earlier.word, kWordsBetweenOrdinals) &&
       is_number(word_before_stop(earlier.rest).word, 3));
  if (is_announced) return !opens_sentence(next.word);
  if (begins_in_lower_case(next.word)) return !is_listed(next.word, kSentenceOpeners);
  return is_listed(next.word, kSharedMonths) &&
         (earlier.word.empty() || is_listed(earlier.word, kWordsBeforeDates) ||
          is_number(first_word_of(next.rest).word, 4));
}

}  // namespace

bool follows_joining_stop(std::string_view text, std::size_t position) {
  const std::size_t near = position - std::min(position, kWidestGap);
  const std::size_t found = text.substr(near, position - near).rfind('.');
  if (found == std::string_view::npos) return false;
  const std::size_t stop = near + found;
  const std::size_t gap_end = tokenizers::unicode::skip_whitespace(text, stop + 1);
  if (gap_end < position || gap_end == text.size()) return false;

  const Neighbour last = last_word_of(text.substr(0, stop));
  const Neighbour next = first_word_of(text.substr(gap_end));
  // On a new line, "2. " is the mark of a list.
  const std::string_view gap = text.substr(stop, gap_end - stop);
  if (gap.find('\n') != std::string_view::npos && is_number(next.word) &&
      next.rest.starts_with(". ")) {
    return false;
  }
  return joins_abbreviation(last, next) || joins_numeral(last, next) || joins_ordinal(last, next);
}

}  // namespace tokserve::core
