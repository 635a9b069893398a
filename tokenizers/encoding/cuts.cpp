#include "tokenizers/encoding/cuts.hpp"

#include <algorithm>
#include <string>

#include "tokenizers/unicode/properties.hpp"

namespace tokserve::tokenizers {
namespace {

// What is known for certain to stand on each side of a cut. Neither side is ever empty.
struct Surroundings {
  std::string left;
  std::string right;

  [[nodiscard]] char32_t before() const noexcept { return utf8::before(left, left.size()).code; }
  [[nodiscard]] char32_t after() const noexcept { return utf8::at(right, 0).code; }
};

// The text around the cut, if no added token can end a segment in it.
std::optional<Surroundings> raw_surroundings(const Pipeline& pipeline, std::string_view text,
                                             std::size_t position) {
  // Each normalizer gives up at least one character of each side.
  const std::size_t characters = 2 + 2 * pipeline.normalizers.size();
  std::size_t begin = position;
  std::size_t end = position;
  for (std::size_t n = 0; n < characters; ++n) {
    if (begin > 0) begin -= utf8::before(text, begin).size;
    if (end < text.size()) end += utf8::size_from_lead(text[end]);
  }
  const TokenFinder& tokens = pipeline.added_tokens->in_raw_text();
  if (tokens.occurs_near(text, begin, end)) return std::nullopt;
  if (tokens.strips_whitespace()) {
    begin = unicode::skip_whitespace(text.substr(0, position), begin);
    end = unicode::skip_whitespace_back(text, end, position);
    if (begin == position || end == position) return std::nullopt;
  }
  return Surroundings{std::string(text.substr(begin, position - begin)),
                      std::string(text.substr(position, end - position))};
}

bool separates_at(const Normalizer& step, std::string_view text, std::size_t position) {
  return !utf8::is_continuation(text[position]) &&
         step.separates(utf8::before(text, position).code, utf8::at(text, position).code);
}

// Normalizes the surroundings, without their outer ends, whose result depends on unknown text.
bool carry_through(const Normalizer& step, Surroundings& around) {
  if (!step.separates(around.before(), around.after())) return false;
  std::size_t begin = 1;
  while (begin < around.left.size() && !separates_at(step, around.left, begin)) ++begin;
  around.left.erase(0, begin);
  std::size_t end = around.right.size() - 1;
  while (end > 0 && !separates_at(step, around.right, end)) --end;
  around.right.erase(end);

  TextBuffer in;
  TextBuffer out;
  for (std::string* side : {&around.left, &around.right}) {
    if (side->empty()) return false;
    out.reset(false);
    if (step.apply(in.hold(*side), {false, false}, out) != Normalizer::Outcome::kUnchanged)
      *side = out.view().bytes;
    if (side->empty()) return false;
  }
  return true;
}

std::optional<Cut> cut_between_pieces(const Pipeline& pipeline, std::size_t position,
                                      char32_t before, char32_t after) {
  const PreTokenizers& stages = pipeline.block_stages;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const Seam seam = stages[i]->seam(before, after);
    if (seam == Seam::kSplits) return Cut{position, i + 1, false};
    if (seam == Seam::kUnsafe) return std::nullopt;
  }
  if (pipeline.bpe_cuts &&
      pipeline.bpe_cuts->allows(utf8::encode(before).back(), utf8::encode(after).front())) {
    return Cut{position, stages.size(), true};
  }
  return std::nullopt;
}

// Only a hint of where a proof is worth trying.
bool may_end_word(char before, char32_t after) noexcept {
  const auto is_ascii_letter = [](char32_t c) { return (c | 0x20U) >= 'a' && (c | 0x20U) <= 'z'; };
  const bool is_wide_punctuation = (after >= 0x3000 && after <= 0x3002) || after == U'，';
  return (is_ascii_letter(utf8::byte(before)) || !utf8::is_ascii(before)) &&
         (is_wide_punctuation || (after < 0x80 && !is_ascii_letter(after)));
}

}  // namespace

std::optional<Cut> prove_cut(const Pipeline& pipeline, std::string_view text,
                             std::size_t position) {
  auto around = raw_surroundings(pipeline, text, position);
  if (!around) return std::nullopt;
  for (const NormalizerPtr& step : pipeline.normalizers) {
    if (!carry_through(*step, *around)) return std::nullopt;
  }
  if (pipeline.added_tokens->in_normalized_text().may_touch(around->before(), around->after()))
    return std::nullopt;
  return cut_between_pieces(pipeline, position, around->before(), around->after());
}

Cut find_cut(const Pipeline& pipeline, std::string_view text, std::size_t from) {
  // A proof costs as much as encoding hundreds of bytes, so a text that has no cuts gets only a
  // few tries in each stretch. Where the hint finds nothing, the last characters are tried anyway.
  constexpr std::size_t kStretch = 16384;
  constexpr std::size_t kSearched = 1024;
  constexpr std::size_t kTries = 16;
  if (!pipeline.walks_in_blocks) return {text.size()};
  for (from = std::max<std::size_t>(from, 1); from < text.size(); from += kStretch) {
    std::size_t tries = 0;
    for (std::size_t at = from; at < text.size() && tries < kTries; ++at) {
      if (utf8::is_continuation(text[at])) continue;
      const bool is_likely = pipeline.bpe_cuts
                                 ? pipeline.bpe_cuts->allows(text[at - 1], text[at])
                                 : may_end_word(text[at - 1], utf8::at(text, at).code);
      if (!is_likely && at < from + kSearched) continue;
      if (const auto cut = prove_cut(pipeline, text, at)) return *cut;
      ++tries;
    }
  }
  return {text.size()};
}

}  // namespace tokserve::tokenizers
