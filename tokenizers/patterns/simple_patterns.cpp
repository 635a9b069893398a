#include <utility>

#include "base/utf8.hpp"
#include "tokenizers/kernels/byte_set.hpp"
#include "tokenizers/patterns/pattern.hpp"
#include "tokenizers/unicode/code_point_map.hpp"

namespace tokserve::tokenizers {
namespace {

class RunPattern final : public Pattern {
 public:
  RunPattern(const CharacterRun& run, Kernel kernel)
      : first_bytes_(kernel), least_(run.least), most_(run.most) {
    members_.set(run.characters, 1);
    run.characters.for_each_range(
        [this](char32_t begin, char32_t end) { first_bytes_.add_first_bytes(begin, end); });
  }

  void find_all(std::string_view text, Buffer<Span>& matches) const override {
    for (std::size_t begin = 0; (begin = first_bytes_.find(text, begin)) < text.size();) {
      std::size_t end = begin;
      std::uint32_t count = 0;
      for (; end < text.size() && count < most_; ++count) {
        const utf8::Char c = utf8::at(text, end);
        if (members_[c.code] == 0) break;
        end += c.size;
      }
      if (count >= least_) matches.push_back(Span::of(begin, end));
      begin = count > 0 ? end : begin + utf8::size_from_lead(text[begin]);
    }
  }

  [[nodiscard]] Matched matched(char32_t code) const override {
    if (members_[code] == 0) return Matched::kNever;
    return least_ == 1 ? Matched::kAlways : Matched::kUnknown;
  }

 private:
  CodePointMap<std::uint8_t> members_;
  ByteSet first_bytes_;
  std::uint32_t least_;
  std::uint32_t most_;
};

class LiteralPattern final : public Pattern {
 public:
  explicit LiteralPattern(std::string literal) : literal_(std::move(literal)) {}

  void find_all(std::string_view text, Buffer<Span>& matches) const override {
    for (std::size_t at = 0; (at = text.find(literal_, at)) != std::string_view::npos;) {
      matches.push_back(Span::of(at, at + literal_.size()));
      at += literal_.size();
    }
  }

  [[nodiscard]] Matched matched(char32_t code) const override {
    const std::string character = utf8::encode(code);
    if (literal_ == character) return Matched::kAlways;
    return literal_.find(character) == std::string::npos ? Matched::kNever : Matched::kUnknown;
  }

 private:
  std::string literal_;
};

}  // namespace

PatternPtr make_run_pattern(const CharacterRun& run, Kernel kernel) {
  return std::make_unique<RunPattern>(run, kernel);
}

PatternPtr make_literal_pattern(std::string literal, Kernel kernel) {
  if (literal.empty()) return make_regex_pattern("", kernel, false);
  return std::make_unique<LiteralPattern>(std::move(literal));
}

}  // namespace tokserve::tokenizers
