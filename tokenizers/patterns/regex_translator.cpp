#include "tokenizers/patterns/regex_translator.hpp"

#include <algorithm>
#include <utility>

#include "base/utf8.hpp"
#include "tokenizers/patterns/regex_source.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::tokenizers {
namespace {

class Translator {
 public:
  Translator(std::string_view source, RegexSyntax syntax, const SetSpeller& spell)
      : source_(source, syntax), spell_(spell) {}

  TranslatedRegex translate() && {
    Part whole = alternatives({}, 0);
    if (!source_.at_end()) source_.fail("a ) closes nothing");
    result_.pcre = std::move(whole.pcre);
    result_.run = std::move(whole.run);
    return std::move(result_);
  }

 private:
  static constexpr std::uint32_t kShortRepeat = 8;

  struct Options {
    bool ignore_case = false;
    bool dot_matches_newline = false;
    bool extended = false;
    bool multi_line = false;  // Only fancy-regex has the choice.
  };
  struct Part {
    std::string pcre;
    std::optional<CharacterRun> run = std::nullopt;
    bool is_one_character = false;
  };
  struct Repeat {
    std::uint32_t least;
    std::uint32_t most;
    std::string_view mode;  // "", "?" for lazy or "+" for possessive.
  };

  Part alternatives(Options options, int depth) {
    source_.check_depth(depth);
    Part all = sequence(options, depth);
    while (source_.take_if(U"|")) append(all, "|" + sequence(options, depth).pcre);
    return all;
  }

  Part sequence(Options options, int depth) {
    Part all;
    for (skip_comments(options);
         !source_.at_end() && !source_.next_is(U"|") && !source_.next_is(U")");) {
      Part part = atom(options, depth);
      skip_comments(options);
      for (bool again = false; const auto repeat = take_repeat(); again = true) {
        if (again && source_.is_fancy()) source_.fail("a repeat follows a repeat");
        part = repeated(std::move(part), *repeat);
        skip_comments(options);
      }
      if (all.pcre.empty()) {
        all = std::move(part);
      } else {
        append(all, part.pcre);
      }
    }
    return all;
  }

  void append(Part& part, std::string_view pcre) const {
    // More than PCRE2 can compile.
    constexpr std::size_t kMostBytes = 1U << 19U;
    if (part.pcre.size() + pcre.size() > kMostBytes) source_.fail("it is too large");
    part.pcre += pcre;
    part.run.reset();
    part.is_one_character = false;
  }

  void skip_comments(Options options) {
    while (!source_.at_end()) {
      if (source_.take_if(U"(?#")) {
        for (char32_t c = source_.take(); c != ')'; c = source_.take()) {
          if (c == '\\') source_.take();
        }
      } else if (options.extended && source_.take_if(U"#")) {
        while (!source_.at_end() && source_.take() != '\n') {
        }
      } else if (options.extended && std::u32string_view(U" \t\n\r\f").find(source_.peek()) !=
                                         std::u32string_view::npos) {
        source_.take();
      } else {
        return;
      }
    }
  }

  std::optional<Repeat> take_repeat() {
    Repeat repeat{0, kUnbounded, ""};
    if (source_.take_if(U"+")) {
      repeat.least = 1;
    } else if (source_.take_if(U"?")) {
      repeat.most = 1;
    } else if (!source_.take_if(U"*")) {
      return take_interval();
    }
    repeat.mode = take_mode();
    return repeat;
  }

  std::string_view take_mode() {
    if (source_.take_if(U"?")) return "?";
    return source_.take_if(U"+") ? "+" : "";
  }

  // In Oniguruma, a + after an interval, or a ? after {n}, is a further repeat and not a mode.
  std::optional<Repeat> take_interval() {
    const std::size_t start = source_.position();
    if (!source_.take_if(U"{")) return std::nullopt;
    const auto least = source_.take_number(10, 6);
    const bool is_range = source_.take_if(U",");
    const auto most = is_range ? source_.take_number(10, 6) : least;
    const bool has_bounds = least || most || (is_range && source_.is_fancy());
    if (!has_bounds || !source_.take_if(U"}")) {
      source_.rewind(start);
      return std::nullopt;
    }
    Repeat repeat{least.value_or(0), most.value_or(kUnbounded), ""};
    if (source_.is_fancy()) {
      if (repeat.least > repeat.most) source_.fail("a repeat's bounds run backward");
      return Repeat{repeat.least, repeat.most, take_mode()};
    }
    if (repeat.least > repeat.most) return Repeat{repeat.most, repeat.least, "+"};
    if (is_range && source_.take_if(U"?")) repeat.mode = "?";
    return repeat;
  }

  Part repeated(Part part, const Repeat& repeat) {
    Part result{part.is_one_character ? part.pcre : "(?:" + part.pcre + ")"};
    result.pcre += "{" + std::to_string(repeat.least) + ",";
    if (repeat.most != kUnbounded) result.pcre += std::to_string(repeat.most);
    result.pcre.append("}").append(repeat.mode);
    if (repeat.most - repeat.least > kShortRepeat) result.pcre += "(?C)";
    if (repeat.mode == "+") result_.depends_on_context = true;
    if (part.is_one_character && part.run && repeat.least > 0 && repeat.mode != "?") {
      result.run = {std::move(part.run->characters), repeat.least, repeat.most};
    }
    return result;
  }

  Part one_of(const CodePointSet& set) { return {spell_(set), CharacterRun{set}, true}; }

  Part assertion(std::string pcre) {
    result_.depends_on_context = true;
    return {std::move(pcre)};
  }

  Part line_start(Options options) {
    if (!source_.is_fancy()) return assertion("^");
    // PCRE2's ^ does not match after a final line feed.
    return assertion(options.multi_line ? "(?<!" + spell_(~CodePointSet::of(U'\n')) + ")" : "\\A");
  }

  Part atom(Options options, int depth) {
    source_.fold_classes(options.ignore_case && source_.is_fancy());
    if (source_.take_if(U"(")) return group(options, depth + 1);
    if (source_.take_if(U"[")) return bracket(options);
    if (source_.take_if(U"^")) return line_start(options);
    if (source_.take_if(U"$"))
      return assertion(source_.is_fancy() && !options.multi_line ? "\\z" : "$");
    if (source_.take_if(U".")) {
      return one_of(options.dot_matches_newline ? ~CodePointSet() : ~CodePointSet::of(U'\n'));
    }
    if (take_repeat()) source_.fail("a repeat has nothing to repeat");
    if (const auto set = source_.take_class_escape(false)) return one_of(*set);
    if (auto special = special_escape(options)) return *std::move(special);
    const char32_t code = source_.take_character();
    return options.ignore_case ? any_case(code) : one_of(CodePointSet::of(code));
  }

  std::optional<Part> special_escape(Options options) {
    const std::size_t start = source_.position();
    if (!source_.take_if(U"\\")) return std::nullopt;
    const char32_t letter = source_.take();
    if (source_.is_fancy() && (letter == 'Z' || letter == '<' || letter == '>' ||
                               (letter == 'b' && source_.next_is(U"{")))) {
      source_.fail("this use of \\" + utf8::encode(letter) + " is not supported");
    }
    switch (letter) {
      case 'A':
      case 'G':
      case 'Z':
      case 'z': return assertion("\\" + utf8::encode(letter));
      case 'b':
      case 'B': {
        const std::string word = spell_(source_.word_characters(/*in_brackets=*/false));
        const std::string edge =
            "(?<=" + word + ")(?!" + word + ")|(?<!" + word + ")(?=" + word + ")";
        return assertion((letter == 'b' ? "(?:" : "(?!") + edge + ")");
      }
      case 'N': return one_of(~CodePointSet::of(U'\n'));
      case 'O': return one_of(~CodePointSet());
      case 'R':
        return assertion("(?>" + spell_(CodePointSet::of(U'\r')) + spell_(CodePointSet::of(U'\n')) +
                         "|" + spell_(CodePointSet::of(U"\n\v\f\r\x85\u2028\u2029")) + ")");
      case 'K':
      case 'X':
      case 'y':
      case 'Y':
      case 'g':
      case 'k': source_.fail("\\" + utf8::encode(letter) + " is not supported");
      default: break;
    }
    source_.rewind(start + 1);
    if (auto reference = back_reference(options)) return reference;
    source_.rewind(start);
    return std::nullopt;
  }

  // Reads what follows a backslash. A number past 9 is an octal escape, unless so many groups have
  // been opened before it.
  std::optional<Part> back_reference(Options options) {
    if (source_.next_is(U"0")) return std::nullopt;
    const auto number = source_.take_number(10, 6);
    if (!number || *number > std::max(groups_, 9U)) return std::nullopt;
    if (options.ignore_case) source_.fail("a back-reference that ignores case is not supported");
    result_.has_back_reference = true;
    return assertion("\\g{" + std::to_string(*number) + "}");
  }

  std::string any_case_of(std::u32string_view codes) {
    std::string pcre;
    for (const char32_t code : codes) pcre += spell_(with_other_cases(CodePointSet::of(code)));
    return pcre;
  }

  // A set's members that fold to several characters match those too, as ß does "ss". That is
  // not so in fancy-regex.
  Part with_expansions(const CodePointSet& set) {
    if (source_.is_fancy()) return one_of(set);
    std::string others;
    for (const auto& expansion : unicode::case_expansions()) {
      if (set.contains(expansion.from)) others += "|" + any_case_of(expansion.to());
    }
    return others.empty() ? one_of(set) : Part{"(?:" + spell_(set) + others + ")"};
  }

  // The other way round, "ss" matches ß, unless its last character is repeated.
  Part any_case(char32_t first) {
    const CodePointSet cases = with_other_cases(CodePointSet::of(first));
    if (source_.is_fancy()) return one_of(cases);
    const std::size_t start = source_.position();
    for (const std::size_t size : {3U, 2U}) {
      CodePointSet single;
      std::u32string_view spelled;
      for (const auto& expansion : unicode::case_expansions()) {
        if (expansion.to().size() != size || !cases.contains(expansion.codes[0])) continue;
        const bool follows = std::ranges::all_of(expansion.to().substr(1), [this](char32_t code) {
          return !source_.at_end() &&
                 with_other_cases(CodePointSet::of(code)).contains(source_.take());
        });
        if (follows && !take_repeat()) {
          single |= CodePointSet::of(expansion.from);
          spelled = expansion.to();
        }
        source_.rewind(start);
      }
      if (spelled.empty()) continue;
      source_.rewind(start + size - 1);
      return {"(?:" + any_case_of(spelled) + "|" + spell_(single) + ")"};
    }
    return with_expansions(cases);
  }

  Part bracket(Options options) {
    auto [listed, negated] = source_.take_bracket();
    if (options.ignore_case) listed = with_other_cases(listed);
    if (negated) return one_of(~listed);
    return options.ignore_case ? with_expansions(listed) : one_of(listed);
  }

  Part group(Options options, int depth) {
    if (!source_.take_if(U"?")) return enclosed("(", options, depth);
    for (const std::string_view opener : {"=", "!", "<=", "<!", ">"}) {
      if (source_.take_if(utf8::to_code_points(opener))) {
        return assertion(enclosed("(?" + std::string(opener), options, depth).pcre);
      }
    }
    if (source_.is_fancy() && source_.next_is(U"P<")) source_.take();
    if (source_.next_is(U"<") || source_.next_is(U"'")) {
      source_.take_until(source_.take() == '<' ? '>' : '\'');
      return enclosed("(", options, depth);
    }
    return with_options(options, depth);
  }

  // Reads what follows "(?".
  Part with_options(Options options, int depth) {
    const bool is_fancy = source_.is_fancy();
    const bool starts_regex = source_.position() == 2;
    for (bool on = true;;) {
      if (is_fancy && source_.take_if(U"s")) {
        options.dot_matches_newline = on;
        continue;
      }
      switch (source_.take()) {
        case 'i': options.ignore_case = on; break;
        case 'm': (is_fancy ? options.multi_line : options.dot_matches_newline) = on; break;
        case 'x': options.extended = on; break;
        case '-': on = false; break;
        case ':': return enclosed("(?:", options, depth);
        // Options on their own open a group that takes in all later alternatives. Only at the
        // start is that what fancy-regex does.
        case ')':
          if (is_fancy && !starts_regex)
            source_.fail("options after its start need a group, as in (?i:a)");
          return {"(?:" + alternatives(options, depth).pcre + ")"};
        default: source_.fail("this kind of group is not supported");
      }
    }
  }

  Part enclosed(const std::string& opener, Options options, int depth) {
    if (opener == "(") ++groups_;
    const Part inner = alternatives(options, depth);
    if (!source_.take_if(U")")) source_.fail("a ( is never closed");
    return {opener + inner.pcre + ")"};
  }

  RegexSource source_;
  const SetSpeller& spell_;
  TranslatedRegex result_;
  unsigned groups_ = 0;  // The capturing ones so far.
};

}  // namespace

TranslatedRegex translate_regex(std::string_view source, RegexSyntax syntax,
                                const SetSpeller& spell) {
  return Translator(source, syntax, spell).translate();
}

}  // namespace tokserve::tokenizers
