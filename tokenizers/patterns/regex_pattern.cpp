#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <utility>

#include "base/errors.hpp"
#include "base/utf8.hpp"
#include "tokenizers/patterns/pattern.hpp"
#include "tokenizers/patterns/regex_alphabet.hpp"
#include "tokenizers/patterns/regex_translator.hpp"

namespace tokserve::tokenizers {
namespace {

template <auto Free>
struct Deleter {
  void operator()(auto* pointer) const noexcept { Free(pointer); }
};
template <typename T, auto Free>
using Owned = std::unique_ptr<T, Deleter<Free>>;

template <typename T>
T* allocated(T* pointer) {
  if (pointer == nullptr) throw std::bad_alloc();
  return pointer;
}

std::string pcre_class(const CodePointSet& set) {
  const auto escape = [](char32_t code) {
    std::array<char, 8> digits{};
    char* end = std::to_chars(digits.data(), digits.data() + digits.size(), unsigned{code}, 16).ptr;
    return "\\x{" + std::string(digits.data(), end) + "}";
  };
  std::string ranges;
  (set & ~CodePointSet::range(0xD800, 0xDFFF)).for_each_range([&](char32_t begin, char32_t end) {
    ranges += end - begin == 1 ? escape(begin) : escape(begin) + "-" + escape(end - 1);
  });
  return ranges.empty() ? R"([^\x{0}-\x{10ffff}])" : "[" + ranges + "]";
}

// The state of searching one text.
class Search {
 public:
  Search(const pcre2_code& code, bool is_jitted, std::string_view text)
      : code_(code),
        is_jitted_(is_jitted),
        text_(text),
        steps_left_(kFreeSteps + kStepsPerByte * text.size()) {
    pcre2_set_match_limit(
        context_.get(), static_cast<std::uint32_t>(std::min<std::size_t>(steps_left_, UINT32_MAX)));
    pcre2_set_callout(context_.get(), count_steps, this);
  }
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;

  std::optional<Span> next(std::size_t from) {
    int status = match(from);
    if (status == PCRE2_ERROR_JIT_STACKLIMIT) {
      // A repeated group keeps a frame for each turn. The stack is only reserved until used.
      const std::size_t most = (1U << 20U) + 128 * text_.size();
      stack_.reset(allocated(pcre2_jit_stack_create(1U << 16U, most, nullptr)));
      pcre2_jit_stack_assign(context_.get(), nullptr, stack_.get());
      status = match(from);
    }
    if (status == PCRE2_ERROR_NOMATCH) return std::nullopt;
    if (status < 0) throw InputError("the model's regex backtracks too much on a text", "text");
    const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(data_.get());
    return Span::of(bounds[0], bounds[1]);
  }

 private:
  // Enough for a regex that goes over each part of a text a few times, but not for a quadratic one.
  static constexpr std::size_t kFreeSteps = 20'000'000;
  static constexpr std::size_t kStepsPerByte = 64;

  // PCRE2's own limit starts anew at each position, and misses a scan that does not backtrack.
  // This one adds up how far the matcher moves, over the whole text.
  static int count_steps(pcre2_callout_block* callout, void* search) noexcept {
    auto& self = *static_cast<Search*>(search);
    const bool is_new_attempt =
        std::exchange(self.attempt_, callout->start_match) != callout->start_match;
    const std::size_t from = is_new_attempt ? self.attempt_ : self.position_;
    self.position_ = callout->current_position;
    const std::size_t steps = 1 + std::max(from, self.position_) - std::min(from, self.position_);
    if (steps > self.steps_left_) return PCRE2_ERROR_MATCHLIMIT;
    self.steps_left_ -= steps;
    return 0;
  }

  int match(std::size_t from) {
    const auto run = is_jitted_ ? pcre2_jit_match : pcre2_match;
    return run(&code_, reinterpret_cast<PCRE2_SPTR>(text_.data()), text_.size(), from,
               PCRE2_NO_UTF_CHECK, data_.get(), context_.get());
  }

  const pcre2_code& code_;
  bool is_jitted_;
  std::string_view text_;
  std::size_t steps_left_;
  std::size_t attempt_ = 0;  // Where the match that is being tried starts.
  std::size_t position_ = 0;
  Owned<pcre2_match_data, pcre2_match_data_free> data_{
      allocated(pcre2_match_data_create(1, nullptr))};
  Owned<pcre2_match_context, pcre2_match_context_free> context_{
      allocated(pcre2_match_context_create(nullptr))};
  Owned<pcre2_jit_stack, pcre2_jit_stack_free> stack_;
};

class RegexPattern final : public Pattern {
 public:
  RegexPattern(std::string_view source, RegexSyntax syntax, const std::vector<CodePointSet>& sets,
               const TranslatedRegex& survey) {
    for (const CodePointSet& set : sets) matchable_ |= set;
    // A back-reference tells all characters apart.
    if (!survey.has_back_reference) alphabet_.emplace(sets);
    const auto spell = [this](const CodePointSet& set) {
      return pcre_class(alphabet_ ? alphabet_->symbols_of(set) : set);
    };
    compile("(*LF)" + translate_regex(source, syntax, spell).pcre);
    std::uint32_t matches_empty = 0;
    pcre2_pattern_info(code_.get(), PCRE2_INFO_MATCHEMPTY, &matches_empty);
    is_local_ = !survey.depends_on_context && matches_empty == 0;
  }

  void find_all(std::string_view text, Buffer<Span>& matches) const override {
    if (!alphabet_ || utf8::is_ascii(text)) {
      search(text, matches);
      return;
    }
    Buffer<char> symbols;
    Buffer<std::uint32_t> positions;
    alphabet_->transliterate(text, symbols, positions);
    const std::size_t first = matches.size();
    search({symbols.data(), symbols.size()}, matches);
    for (Span& match : std::span(matches).subspan(first)) {
      match = {positions[match.begin], positions[match.end]};
    }
  }

  [[nodiscard]] Matched matched(char32_t code) const override {
    if (!is_local_) return Matched::kUnknown;
    if (!matchable_.contains(code)) return Matched::kNever;
    Buffer<Span> matches;
    find_all(utf8::encode(code), matches);
    return matches.empty() ? Matched::kUnknown : Matched::kAlways;
  }

 private:
  void compile(const std::string& pcre) {
    int error = 0;
    PCRE2_SIZE place = 0;
    code_.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pcre.data()), pcre.size(),
                              PCRE2_UTF | PCRE2_MULTILINE, &error, &place, nullptr));
    if (!code_) {
      std::array<PCRE2_UCHAR, 256> message{};
      pcre2_get_error_message(error, message.data(), message.size());
      throw LoadError(std::string("the regex cannot be used: ") +
                      reinterpret_cast<const char*>(message.data()));
    }
    // Where executable memory is forbidden, the interpreter gives the same matches.
    is_jitted_ = pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE) == 0;
  }

  void search(std::string_view text, Buffer<Span>& matches) const {
    if (text.empty()) return;
    Search search(*code_, is_jitted_, text);
    std::optional<std::uint32_t> last_end;
    for (std::size_t from = 0; const auto match = search.next(from);) {
      from = match->end;
      if (match->size() > 0 || match->end != last_end) {
        matches.push_back(*match);
        last_end = match->end;
      } else if (from < text.size()) {  // An empty match does not count right after another match.
        from += utf8::size_from_lead(text[from]);
      } else {
        return;
      }
    }
  }

  Owned<pcre2_code, pcre2_code_free> code_;
  std::optional<RegexAlphabet> alphabet_;
  CodePointSet matchable_;
  bool is_local_ = false;
  bool is_jitted_ = false;
};

}  // namespace

PatternPtr make_regex_pattern(std::string_view source, Kernel kernel, bool tuned,
                              RegexSyntax syntax) {
  // Far more than PCRE2 can compile; the limit keeps a damaged file from stalling the load.
  constexpr std::size_t kMaxSourceBytes = 32768;
  if (source.size() > kMaxSourceBytes) throw LoadError("the regex is too long");

  std::vector<CodePointSet> sets;
  const TranslatedRegex survey = translate_regex(source, syntax, [&sets](const CodePointSet& set) {
    if (std::ranges::find(sets, set) == sets.end()) sets.push_back(set);
    return "[]";
  });
  if (tuned && survey.run) return make_run_pattern(*survey.run, kernel);
  return std::make_unique<RegexPattern>(source, syntax, sets, survey);
}

}  // namespace tokserve::tokenizers
