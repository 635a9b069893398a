#include "tokenizers/kernels/scalar/scalar.hpp"

#include <algorithm>

#include "base/utf8.hpp"
#include "tokenizers/kernels/ascii_map.hpp"
#include "tokenizers/kernels/byte_set.hpp"
#include "tokenizers/kernels/class_rules.hpp"
#include "tokenizers/kernels/json_cursor.hpp"
#include "tokenizers/kernels/merge_rounds.hpp"
#include "tokenizers/kernels/scalar/home_slots.hpp"
#include "tokenizers/kernels/word_rules.hpp"

namespace tokserve::tokenizers::scalar {
namespace {

// Drops the lanes that are done, and tells whether any are left.
bool find_best_pairs(MergeRounds& rounds) noexcept {
  MergeRounds::Lane* kept = rounds.lanes.data();
  for (const MergeRounds::Lane lane : rounds.lanes) {
    std::uint32_t best = MergeRounds::kNoPair;
    for (const std::uint32_t* row = rounds.pairs + lane.start; row < rounds.pairs + lane.end;
         row += MergeRounds::kRow) {
      for (std::size_t i = 0; i < MergeRounds::kRow; ++i) best = std::min(best, row[i]);
    }
    *kept = {lane.start, lane.end, best};
    kept += best < MergeRounds::kNoPair ? 1 : 0;
  }
  rounds.lanes = {rounds.lanes.data(), kept};
  return !rounds.lanes.empty();
}

}  // namespace

std::size_t find_member(const ByteSet& set, std::string_view text, std::size_t from) noexcept {
  while (from < text.size() && !set.contains(text[from])) ++from;
  return from;
}

std::size_t find_members(const ByteSet& set, std::string_view text,
                         std::uint16_t* places) noexcept {
  std::size_t count = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (set.contains(text[at])) places[count++] = static_cast<std::uint16_t>(at);
  }
  return count;
}

void map_ascii(const AsciiMap& map, std::string_view text, char* out) noexcept {
  for (const char c : text) *out++ = static_cast<char>(c ^ map.flips()[utf8::byte(c)]);
}

void split_words(const WordRules& rules, std::string_view text, std::size_t begin,
                 Buffer<Span>& words) {
  for (; begin < text.size(); begin = words.back().end) {
    words.push_back(Span::of(begin, rules.word_end(text, begin)));
  }
}

void split_by_classes(const ClassRules& rules, std::string_view text, std::size_t begin,
                      Buffer<Span>& spans) {
  while (begin < text.size()) begin = rules.take_run(text, begin, spans);
}

void split_at_cuts(const std::uint8_t* is_cut, const char* text, Span word, Buffer<Span>& parts) {
  // Every position is written and only cuts are kept, which leaves no branch to mispredict.
  Span* part = parts.room(word.size() + 1);
  part->begin = word.begin;
  for (std::uint32_t i = word.begin + 1; i < word.end; ++i) {
    part[0].end = i;
    part[1].begin = i;
    part += is_cut[std::size_t{utf8::byte(text[i])} << 8U | utf8::byte(text[i - 1])];
  }
  part->end = word.end;
  parts.set_end(part + 1);
}

std::uint16_t* try_home_slots(WordHomes homes, const char* text, std::span<const Span> words,
                              WordEntry* entries, std::uint16_t* others) noexcept {
  return try_home_slots_from(0, homes, text, words, entries, others);
}

void merge_lanes(MergeRounds& rounds) noexcept {
  while (find_best_pairs(rounds)) rounds.merge_best_pairs();
}

void unescape_common(JsonCursor& at) noexcept {
  while (at.left() > 0 && *at.in != '"' && *at.in != '\\' && utf8::byte(*at.in) >= ' ') {
    *at.out++ = *at.in++;
  }
}

}  // namespace tokserve::tokenizers::scalar
