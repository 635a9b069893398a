#include "tokenizers/encoding/close_calls.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tokenizers/encoding/word_placement.hpp"
#include "tokenizers/models/running_score.hpp"

namespace tokserve::tokenizers {
namespace {

constexpr unsigned kFractionBits = 23;

// How far a word moves the score: at most each way, and in the end. They lie before its tokens.
struct ScoreMoves {
  static constexpr std::size_t kValues = 3;

  float down;
  float up;
  float in_all;

  // Whether from this score all sums keep clear of both powers of two, and of a restart.
  [[nodiscard]] bool stay_in_class(float score) const noexcept {
    const auto power =
        std::bit_cast<float>(std::bit_cast<std::uint32_t>(score) >> kFractionBits << kFractionBits);
    const auto is_inside = [power](float sum) {
      return sum / power > 1 && sum / power < 2 && std::abs(sum) < RunningScore::kRestart;
    };
    return power != 0 && is_inside(score + down) && is_inside(score + up);
  }
};

// The word, the class of the score, and then bytes that no text has, so that it is a long key.
class CloseCallKey {
 public:
  CloseCallKey(std::string_view word, float score) noexcept : size_(word.size() + kSuffix) {
    const auto bits = std::bit_cast<std::uint32_t>(score);
    char* const suffix = std::ranges::copy(word, bytes_.data()).out;
    std::fill_n(suffix, kSuffix, '\xFF');
    suffix[0] = static_cast<char>(bits >> kFractionBits);
    suffix[1] = static_cast<char>(bits >> 31U << 1U | (bits & 1U));
  }

  [[nodiscard]] std::string_view bytes() const noexcept { return {bytes_.data(), size_}; }

 private:
  static constexpr std::size_t kSuffix = WordTable::kLongestKey;

  std::array<char, WordTable::kLongestWord + kSuffix> bytes_;
  std::size_t size_;
};

// Appends the word's tokens, as a spilled entry has them.
void append_values(const EncodeContext& context, std::string_view word,
                   Buffer<std::uint32_t>& values) {
  if (context.tracks) {
    place_word(context, word);
    for (const PlacedToken& token : context.workspace.placed_tokens)
      values.append(std::array{token.id, token.place()});
    return;
  }
  append_word_ids(context, word, values);
}

}  // namespace

WordEntry settle_close_call(const EncodeContext& context, std::string_view word) {
  if (!context.uses_cache() || word.size() > WordTable::kLongestWord) return WordEntry::unknown();
  using MoveValues = std::array<std::uint32_t, ScoreMoves::kValues>;
  ModelScratch& model = context.workspace.model;
  const float start = model.running_score;
  const CloseCallKey name(word, start);
  const WordTable::Key key = WordTable::long_key(name.bytes());
  context.table.count_lookup();
  const WordEntry* const cached = context.table.find(key, name.bytes());
  if (cached != nullptr) {
    const std::span values = cached->spilled_values();
    const auto moves = std::bit_cast<ScoreMoves>(MoveValues{values[0], values[1], values[2]});
    if (moves.stay_in_class(start)) {
      model.running_score = start + moves.in_all;
      return WordEntry::spilled(values.subspan(ScoreMoves::kValues));
    }
  }

  Buffer<std::uint32_t>& values = context.workspace.close_call;
  values.resize(ScoreMoves::kValues);
  append_values(context, word, values);
  values.room(WordEntry::kSpilledPadding);
  const ScoreMoves moves{model.lowest_score - start, model.highest_score - start,
                         model.running_score - start};
  if (cached == nullptr && moves.stay_in_class(start)) {
    std::ranges::copy(std::bit_cast<MoveValues>(moves), values.begin());
    if (const std::span room = context.table.spill(name.bytes(), values.size()); !room.empty()) {
      std::ranges::copy(values, room.begin());
      context.table.insert(key, WordEntry::spilled(room));
    }
  }
  return WordEntry::spilled(std::span(values).subspan(ScoreMoves::kValues));
}

}  // namespace tokserve::tokenizers
