#include "tokenizers/patterns/regex_source.hpp"

#include "base/errors.hpp"
#include "base/utf8.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::tokenizers {
namespace {

constexpr int kMaxDepth = 100;

unsigned digit_value(char32_t c) noexcept {
  if (c >= '0' && c <= '9') return c - '0';
  if (c >= 'a' && c <= 'f') return c - 'a' + 10;
  if (c >= 'A' && c <= 'F') return c - 'A' + 10;
  return UINT32_MAX;
}

}  // namespace

CodePointSet with_other_cases(const CodePointSet& set) {
  std::u32string groups;
  for (const auto& member : unicode::case_groups()) {
    if (set.contains(member.from)) groups += member.codes[0];
  }
  const CodePointSet reached = CodePointSet::of(groups);
  std::u32string others;
  for (const auto& member : unicode::case_groups()) {
    if (reached.contains(member.codes[0])) others += member.from;
  }
  return set | CodePointSet::of(others);
}

RegexSource::RegexSource(std::string_view source, RegexSyntax syntax)
    : codes_(utf8::to_code_points(source)), syntax_(syntax) {}

CodePointSet RegexSource::word_characters(bool in_brackets) const {
  if (is_fancy()) return unicode::word_characters();
  // Only outside brackets does Oniguruma count Latin-1's ², ³, ¹, ¼, ½ and ¾ as word characters.
  return unicode::property(in_brackets ? ":word:" : "word");
}

CodePointSet RegexSource::class_of(const CodePointSet& listed, bool negated) const {
  CodePointSet set = folds_ ? with_other_cases(listed) : listed;
  return negated ? ~set : set;
}

bool RegexSource::next_is(std::u32string_view text) const noexcept {
  return std::u32string_view(codes_).substr(position_).starts_with(text);
}

char32_t RegexSource::peek() const {
  if (at_end()) fail("it ends too soon");
  return codes_[position_];
}

char32_t RegexSource::take() {
  const char32_t c = peek();
  ++position_;
  return c;
}

bool RegexSource::take_if(std::u32string_view text) noexcept {
  if (!next_is(text)) return false;
  position_ += text.size();
  return true;
}

std::string RegexSource::take_until(char32_t closer) {
  std::string text;
  for (char32_t c = take(); c != closer; c = take()) text += utf8::encode(c);
  return text;
}

std::optional<char32_t> RegexSource::take_number(unsigned radix, std::size_t most_digits) {
  std::optional<char32_t> value;
  for (; most_digits > 0 && !at_end() && digit_value(peek()) < radix; --most_digits) {
    value = value.value_or(0) * radix + digit_value(take());
  }
  return value;
}

char32_t RegexSource::take_code_point(unsigned radix, std::size_t most_digits) {
  const auto code = take_number(radix, most_digits);
  if (!code || *code >= kCodePointLimit) fail("an escape names no code point");
  return *code;
}

// \xHH is a byte, so a character past ASCII takes several of them.
char32_t RegexSource::take_encoded_bytes() {
  std::string bytes(1, static_cast<char>(take_code_point(16, 2)));
  while (bytes.size() < utf8::size_from_lead(bytes[0]) && take_if(U"\\x")) {
    bytes += static_cast<char>(take_code_point(16, 2));
  }
  if (!utf8::is_valid(bytes)) fail("its \\x escapes are not UTF-8");
  return utf8::at(bytes, 0).code;
}

// Reads what follows a backslash, where the two syntaxes differ. Here \xHH is a code point.
char32_t RegexSource::take_fancy_character() {
  const char32_t c = take();
  if (c != 'x' && c != 'u' && c != 'U') fail("\\" + utf8::encode(c) + " is not supported");
  if (!take_if(U"{"))
    return take_code_point(16, std::size_t{2} << std::u32string_view(U"xuU").find(c));
  const char32_t code = take_code_point(16, 8);
  if (!take_if(U"}")) fail("an escape lacks its }");
  return code;
}

char32_t RegexSource::take_character() {
  if (!take_if(U"\\")) return take();
  if (is_fancy() && unicode::property(":alnum:").contains(peek()) && peek() < 0x80 &&
      std::u32string_view(U"tnvfrabe").find(peek()) == std::u32string_view::npos) {
    return take_fancy_character();
  }
  if (take_if(U"x{") || take_if(U"o{")) {
    const char32_t code = take_code_point(codes_[position_ - 2] == 'x' ? 16 : 8, 8);
    if (!take_if(U"}")) fail("an escape lacks its }");
    return code;
  }
  if (digit_value(peek()) < 8) {
    const char32_t code = take_code_point(8, 3);
    if (code >= 0x80) fail("an octal escape past ASCII is not supported");
    return code;
  }
  const char32_t c = take();
  switch (c) {
    case 't': return '\t';
    case 'n': return '\n';
    case 'v': return '\v';
    case 'f': return '\f';
    case 'r': return '\r';
    case 'a': return '\a';
    case 'b': return '\b';
    case 'e': return 0x1B;
    case 'u': return take_code_point(16, 4);
    case 'x': return take_encoded_bytes();
    case 'c': return take() & 0x1FU;
    case 'C':
    case 'M': fail("\\C and \\M are not supported");
    default: return c;
  }
}

// Reads what follows \p.
std::optional<std::string> RegexSource::take_property_name(bool& negated) {
  if (!take_if(U"{")) return is_fancy() ? std::optional(utf8::encode(take())) : std::nullopt;
  negated = negated != take_if(U"^");
  return take_until('}');
}

std::optional<CodePointSet> RegexSource::take_class_escape(bool in_brackets) {
  const std::size_t start = position_;
  if (!take_if(U"\\")) return std::nullopt;
  const char32_t letter = take();
  bool negated = letter >= 'A' && letter <= 'Z';
  std::optional<std::string> name;
  switch (negated ? letter - 'A' + 'a' : letter) {
    case 'd': name = "digit"; break;
    case 's': name = "space"; break;
    case 'h': name = "xdigit"; break;
    case 'w': name = "word"; break;
    case 'p': name = take_property_name(negated); break;
    default: break;
  }
  if (!name) {
    rewind(start);
    return std::nullopt;
  }
  const auto set = unicode::find_property(*name);
  if (!set) fail("the property \\p{" + *name + "} is unknown");
  if (is_fancy() && (*set == unicode::property("graph") || *set == unicode::property("print")))
    fail("the property \\p{" + *name + "} is not supported");
  return class_of(*set == unicode::property("word") ? word_characters(in_brackets) : *set, negated);
}

std::optional<CodePointSet> RegexSource::take_posix_class() {
  const std::size_t start = position_;
  if (!take_if(U"[:")) return std::nullopt;
  const bool negated = take_if(U"^");
  std::string name = ":";
  while (peek() >= 'a' && peek() <= 'z') name += static_cast<char>(take());
  if (!take_if(U":]")) {
    rewind(start);
    return std::nullopt;
  }
  const auto set = unicode::find_property(name + ":");
  if (!set) fail("the class [" + name + ":] is unknown");
  return class_of(is_fancy() ? *set & CodePointSet::range(0, 0x7F) : *set, negated);
}

CodePointSet RegexSource::take_bracket_item(int depth) {
  if (auto set = take_posix_class()) return *set;
  if (auto set = take_class_escape(true)) return *set;
  if (take_if(U"[")) {
    const Bracket inner = take_bracket(depth + 1);
    return inner.negated ? ~inner.listed : inner.listed;
  }
  const auto refuse_operators = [this] {
    if (is_fancy() && (next_is(U"--") || next_is(U"~~")))
      fail("-- and ~~ are not supported in a class");
  };
  refuse_operators();
  const char32_t first = take_character();
  refuse_operators();
  if (next_is(U"-]") || next_is(U"-&&") || !take_if(U"-"))
    return class_of(CodePointSet::of(first), false);
  if (next_is(U"[") || take_class_escape(true)) fail("a range ends in a class");
  const char32_t last = take_character();
  if (last < first) fail("a range runs backward");
  return class_of(CodePointSet::range(first, last), false);
}

RegexSource::Bracket RegexSource::take_bracket(int depth) {
  check_depth(depth);
  const bool negated = take_if(U"^");
  CodePointSet common = ~CodePointSet();
  CodePointSet listed;
  if (take_if(U"]")) listed = CodePointSet::of(U']');
  while (!take_if(U"]")) {
    if (take_if(U"&&")) {
      common = common & listed;
      listed = {};
    } else {
      listed |= take_bracket_item(depth);
    }
  }
  return {common & listed, negated};
}

void RegexSource::fail(const std::string& problem) const {
  throw LoadError("the regex cannot be used: " + problem + " (at character " +
                  std::to_string(position_) + ")");
}

void RegexSource::check_depth(int depth) const {
  if (depth > kMaxDepth) fail("it nests too deeply");
}

}  // namespace tokserve::tokenizers
