#include "tokenizers/kernels/scalar/scalar.hpp"

#include <algorithm>
#include <cstring>

#include "base/utf8.hpp"
#include "tokenizers/kernels/ascii_map.hpp"
#include "tokenizers/kernels/byte_set.hpp"
#include "tokenizers/kernels/class_rules.hpp"
#include "tokenizers/kernels/json_cursor.hpp"
#include "tokenizers/kernels/merge_rounds.hpp"
#include "tokenizers/kernels/scalar/home_slots.hpp"
#include "tokenizers/kernels/scalar/merge_steps.hpp"
#include "tokenizers/kernels/word_rules.hpp"

namespace tokserve::tokenizers::scalar {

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

std::size_t write_ids(std::span<const WordEntry> entries, TokenId*& end) noexcept {
  TokenId* out = end;
  std::size_t done = 0;
#pragma GCC unroll 4
  for (; done < entries.size(); ++done) {
    const WordEntry& entry = entries[done];
    if (entry.is_inline()) [[likely]] {
      // It is written whole, and the output moves on by its count, which needs no branch.
      const std::size_t count = entry.inline_count();
      const WordEntry::Four ids = entry.inline_values() & kIdLimit;
      std::memcpy(out, &ids, sizeof ids);
      out += count;
    } else if (entry.has_few_spilled()) {
      const std::span values = entry.spilled_values();
      std::memcpy(out, values.data(), WordEntry::kFewValues * sizeof(TokenId));
      out += values.size();
    } else {
      break;
    }
  }
  end = out;
  return done;
}

void fill_byte_lane(ByteSymbols bytes, std::string_view word, LaneSymbol* symbols,
                    std::uint32_t* pairs) noexcept {
  std::fill_n(pairs + (word.size() + 1) / Lane::kRow * Lane::kRow, Lane::kRow, Lane::kNoPair);
  for (std::size_t i = 0; i < word.size(); ++i) {
    const std::size_t place = i + 1;
    std::uint16_t two_bytes = 0;
    std::memcpy(&two_bytes, &word[i], sizeof two_bytes);
    pairs[place] = bytes.pair_ranks[two_bytes] | static_cast<std::uint32_t>(place);
    symbols[place] = {bytes.first + utf8::byte(word[i]), static_cast<std::uint8_t>(i),
                      static_cast<std::uint8_t>(place + 1), static_cast<std::uint16_t>(i)};
  }
  pairs[0] = pairs[word.size()] = Lane::kNoPair;
  symbols[0].id = kNoToken;
  symbols[word.size() + 1] = {kNoToken, 0, 0, static_cast<std::uint16_t>(word.size())};
}

void merge_lanes(MergeRounds& rounds) noexcept { rounds.run<MergeSteps>(); }

void unescape_common(JsonCursor& at) noexcept {
  while (at.left() > 0 && *at.in != '"' && *at.in != '\\' && utf8::byte(*at.in) >= ' ') {
    *at.out++ = *at.in++;
  }
}

}  // namespace tokserve::tokenizers::scalar
