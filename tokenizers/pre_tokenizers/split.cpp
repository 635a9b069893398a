#include "tokenizers/pre_tokenizers/split.hpp"

#include <utility>

#include "tokenizers/unicode/code_point_map.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::tokenizers {
namespace {

class Split final : public Splitter {
 public:
  Split(PatternPtr pattern, SplitBehavior behavior, bool invert)
      : pattern_(std::move(pattern)), behavior_(behavior), invert_(invert) {}

  [[nodiscard]] Seam seam(char32_t& before, char32_t& after) const override {
    using enum Pattern::Matched;
    const Pattern::Matched left = pattern_->matched(before);
    const Pattern::Matched right = pattern_->matched(after);
    if (left == kNever && right == kNever) {
      return invert_ && behavior_ == SplitBehavior::kRemoved ? Seam::kSplits : Seam::kJoins;
    }
    if (left == right || left == kUnknown || right == kUnknown) return Seam::kUnsafe;
    return merges((left == kAlways) != invert_, (right == kAlways) != invert_) ? Seam::kUnsafe
                                                                               : Seam::kSplits;
  }

 private:
  // Whether two neighbouring stretches become one piece.
  [[nodiscard]] bool merges(bool left_is_delimiter, bool right_is_delimiter) const noexcept {
    switch (behavior_) {
      case SplitBehavior::kMergedWithPrevious: return !left_is_delimiter && right_is_delimiter;
      case SplitBehavior::kMergedWithNext: return left_is_delimiter && !right_is_delimiter;
      case SplitBehavior::kContiguous: return left_is_delimiter == right_is_delimiter;
      default: return false;
    }
  }

  void split(std::string_view text, std::size_t begin, Pieces& pieces) const override {
    pieces.matches.clear();
    pattern_->find_all(text.substr(begin), pieces.matches);

    Span open = Span::of(begin, begin);
    bool open_is_delimiter = false;
    const auto close = [&] {
      const bool is_removed = open_is_delimiter && behavior_ == SplitBehavior::kRemoved;
      if (open.size() > 0 && !is_removed) pieces.next_spans.push_back(open);
      open.begin = open.end;
    };
    const auto add = [&](std::size_t end, bool is_delimiter) {
      if (!merges(open_is_delimiter, is_delimiter)) close();
      open.end = static_cast<std::uint32_t>(end);
      open_is_delimiter = is_delimiter;
    };
    for (const Span match : pieces.matches) {
      if (begin + match.begin > open.end) add(begin + match.begin, invert_);
      add(begin + match.end, !invert_);
    }
    if (text.size() > open.end) add(text.size(), invert_);
    close();
  }

  PatternPtr pattern_;
  SplitBehavior behavior_;
  bool invert_;
};

class FixedLength final : public Splitter {
 public:
  explicit FixedLength(std::size_t characters) : characters_(characters) {}

  [[nodiscard]] Seam seam(char32_t& /*before*/, char32_t& /*after*/) const override {
    return characters_ == 1 ? Seam::kSplits : Seam::kUnsafe;
  }

 private:
  void split(std::string_view text, std::size_t begin, Pieces& pieces) const override {
    while (begin < text.size()) {
      std::size_t end = begin;
      for (std::size_t n = 0; n < characters_ && end < text.size(); ++n) {
        end += utf8::size_from_lead(text[end]);
      }
      pieces.next_spans.push_back(Span::of(begin, end));
      begin = end;
    }
  }

  std::size_t characters_;
};

class UnicodeScripts final : public Splitter {
 public:
  UnicodeScripts() {
    const auto runs = unicode::script_runs();
    for (std::size_t i = 0; i + 1 < runs.size(); ++i) {
      scripts_.set(runs[i].begin, runs[i + 1].begin, runs[i].value);
    }
  }

  [[nodiscard]] Seam seam(char32_t& before, char32_t& after) const override {
    if (scripts_[before] == kAny || scripts_[after] == kAny) return Seam::kUnsafe;
    return scripts_[before] == scripts_[after] ? Seam::kJoins : Seam::kSplits;
  }

 private:
  static constexpr std::uint8_t kAny = 0;

  // As in the reference, what stands before the first character with a script is dropped.
  void split(std::string_view text, std::size_t begin, Pieces& pieces) const override {
    std::uint8_t current = kAny;
    for (std::size_t i = begin; i < text.size(); i += utf8::size_from_lead(text[i])) {
      const std::uint8_t script = scripts_[utf8::at(text, i).code];
      if (script == kAny || script == current) continue;
      if (current != kAny) pieces.next_spans.push_back(Span::of(begin, i));
      current = script;
      begin = i;
    }
    if (current != kAny) pieces.next_spans.push_back(Span::of(begin, text.size()));
  }

  CodePointMap<std::uint8_t> scripts_;
};

}  // namespace

PreTokenizerPtr make_split(PatternPtr pattern, SplitBehavior behavior, bool invert) {
  return std::make_unique<Split>(std::move(pattern), behavior, invert);
}

PreTokenizerPtr make_fixed_length(std::size_t characters) {
  return std::make_unique<FixedLength>(characters);
}

PreTokenizerPtr make_unicode_scripts() { return std::make_unique<UnicodeScripts>(); }

}  // namespace tokserve::tokenizers
