#include "chat/python/characters.hpp"

#include <unicode/casemap.h>
#include <unicode/stringoptions.h>
#include <unicode/uchar.h>

#include <array>

#include "base/utf8.hpp"

namespace tokserve::chat {
namespace {

// The character for ICU, or an unassigned one if it is newer than Python knows.
UChar32 as_known(char32_t code) {
  constexpr int kUnicodeVersion = 14;
  constexpr UChar32 kUnassigned = 0xFFFF;
  const auto point = static_cast<UChar32>(code);
  if (code < 0x100) return point;
  UVersionInfo age;
  u_charAge(point, age);
  return age[0] <= kUnicodeVersion ? point : kUnassigned;
}

bool has_property(char32_t code, UProperty property) {
  return u_hasBinaryProperty(as_known(code), property) != 0;
}

int numeric_type(char32_t code) {
  return u_getIntPropertyValue(as_known(code), UCHAR_NUMERIC_TYPE);
}

// Whether the capital sigma at `position` ends a word.
bool is_final_sigma(std::string_view text, std::size_t position) {
  utf8::Char other{};
  std::size_t begin = position;
  do {
    if (begin == 0) return false;
    other = utf8::before(text, begin);
    begin -= other.size;
  } while (has_property(other.code, UCHAR_CASE_IGNORABLE));
  if (!has_property(other.code, UCHAR_CASED)) return false;
  for (position += 2; position < text.size(); position += other.size) {
    other = utf8::at(text, position);
    if (!has_property(other.code, UCHAR_CASE_IGNORABLE)) {
      return !has_property(other.code, UCHAR_CASED);
    }
  }
  return true;
}

// `how` is kLower, kUpper, kTitle or kCaseFold.
void write_mapped(Runtime& runtime, std::string_view text, std::size_t position, Recasing how) {
  const auto [code, size] = utf8::at(text, position);
  const tokenizers::Author author = runtime.authorship().of_first_byte(text.substr(position));
  if (code < 0x80) {
    const bool lowers = how == Recasing::kLower || how == Recasing::kCaseFold;
    const bool flips = lowers ? code >= 'A' && code <= 'Z' : code >= 'a' && code <= 'z';
    return runtime.write(static_cast<char>(flips ? code ^ 0x20U : code), author);
  }
  constexpr std::size_t kStepsOfALookup = 8;
  runtime.spend(kStepsOfALookup);
  if (!has_property(code, UCHAR_CASED)) return runtime.write(text.substr(position, size));
  if (code == U'Σ' && how == Recasing::kLower && is_final_sigma(text, position)) {
    return runtime.write("ς", author);
  }

  using icu::CaseMap;
  constexpr std::int32_t kRoom = 16;
  std::array<char, kRoom> room{};
  char* const out = room.data();
  const char* const in = &text[position];
  const auto bytes = static_cast<std::int32_t>(size);
  UErrorCode error = U_ZERO_ERROR;
  std::int32_t length = 0;
  if (how == Recasing::kLower) {
    length = CaseMap::utf8ToLower("", 0, in, bytes, out, kRoom, nullptr, error);
  } else if (how == Recasing::kUpper) {
    length = CaseMap::utf8ToUpper("", 0, in, bytes, out, kRoom, nullptr, error);
  } else if (how == Recasing::kCaseFold) {
    length = CaseMap::utf8Fold(0, in, bytes, out, kRoom, nullptr, error);
  } else {
    length = CaseMap::utf8ToTitle("", U_TITLECASE_WHOLE_STRING | U_TITLECASE_NO_BREAK_ADJUSTMENT,
                                  nullptr, in, bytes, out, kRoom, nullptr, error);
  }
  if (U_FAILURE(error) != 0) fail("the case of a character cannot be changed");
  runtime.write({out, static_cast<std::size_t>(length)}, author);
}

}  // namespace

bool is_alpha(char32_t code) { return (U_GET_GC_MASK(as_known(code)) & U_GC_L_MASK) != 0; }
bool is_decimal(char32_t code) { return numeric_type(code) == U_NT_DECIMAL; }
bool is_digit(char32_t code) { return is_decimal(code) || numeric_type(code) == U_NT_DIGIT; }
bool is_numeric(char32_t code) { return numeric_type(code) != U_NT_NONE; }
bool is_alphanumeric(char32_t code) { return is_alpha(code) || is_numeric(code); }
bool starts_identifier(char32_t code) { return code == '_' || has_property(code, UCHAR_XID_START); }
bool continues_identifier(char32_t code) { return has_property(code, UCHAR_XID_CONTINUE); }

bool is_printable(char32_t code) {
  if (code < 0x80) return code >= ' ' && code != 0x7F;
  return (U_GET_GC_MASK(as_known(code)) & (U_GC_C_MASK | U_GC_Z_MASK)) == 0;
}

LetterCase case_of(char32_t code) {
  // Unicode 15 gave these older letters a case.
  if (code == 0x10FC || (code >= 0xA7F2 && code <= 0xA7F4) || code == 0xAB69) {
    return LetterCase::kNone;
  }
  const UChar32 point = as_known(code);
  if (u_isULowercase(point) != 0) return LetterCase::kLower;
  if (u_isUUppercase(point) != 0) return LetterCase::kUpper;
  return u_istitle(point) != 0 ? LetterCase::kTitle : LetterCase::kNone;
}

bool is_all_in_case(std::string_view text, LetterCase wanted) {
  bool has_any = false;
  for (std::size_t at = 0; at < text.size(); at += utf8::size_from_lead(text[at])) {
    const LetterCase found = case_of(utf8::at(text, at).code);
    if (found != wanted && found != LetterCase::kNone) return false;
    has_any |= found == wanted;
  }
  return has_any;
}

void write_recased(Runtime& runtime, std::string_view text, Recasing how) {
  bool follows_letter = false;
  for (std::size_t at = 0; at < text.size(); at += utf8::size_from_lead(text[at])) {
    Recasing mapping = how;
    if (how == Recasing::kCapitalize) {
      mapping = at == 0 ? Recasing::kTitle : Recasing::kLower;
    } else if (how == Recasing::kTitle) {
      if (follows_letter) mapping = Recasing::kLower;
      follows_letter = case_of(utf8::at(text, at).code) != LetterCase::kNone;
    } else if (how == Recasing::kSwapCase) {
      const LetterCase found = case_of(utf8::at(text, at).code);
      if (found == LetterCase::kTitle) {
        runtime.write(text.substr(at, utf8::size_from_lead(text[at])));
        continue;
      }
      mapping = found == LetterCase::kUpper ? Recasing::kLower : Recasing::kUpper;
    }
    write_mapped(runtime, text, at, mapping);
  }
}

Value recased(Runtime& runtime, Value string, Recasing how) {
  const std::size_t mark = runtime.mark();
  write_recased(runtime, string.text(), how);
  return runtime.take(mark).with_markup(string.is_markup());
}

}  // namespace tokserve::chat
