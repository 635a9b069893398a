#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "tokenizers/models/vocabulary.hpp"

namespace tokserve::tokenizers {

// SentencePiece's Unigram sums the scores of a whole text in one 32-bit float. The sum before a
// word sets how that word's paths round, and so may decide between two that are close.
//
// Most words have no such close call. They are cached as usual, and this class then carries the
// sum over their tokens. The others are searched from ModelScratch::running_score.
class RunningScore {
 public:
  // Where the best path to a place is further from 0 than this, the sums start again from there.
  static constexpr float kRestart = 100'000;
  // Short of a restart, no addition rounds by more than this.
  static constexpr double kRounding = 1.0 / 256;
  static constexpr std::size_t kLongestRun = 256;

  RunningScore() = default;  // To be read into.
  // `scores` has what each id adds to the sum; for `unknown`, what one character adds.
  RunningScore(std::vector<float> scores, TokenId unknown)
      : scores_(std::move(scores)), unknown_(unknown) {
    for (const float score : scores_) steepest_ = std::max(steepest_, std::abs(score) + 1);
  }

  // So many characters after `score` come to no restart, whatever they are.
  [[nodiscard]] std::size_t characters_in_reach(float score) const noexcept {
    const float room = kRestart - std::abs(score);
    return room > steepest_ ? static_cast<std::size_t>(room / steepest_) : 0;
  }

  // One unknown token may stand for a run of characters, each of which counts. So in the cache a
  // run has an id past the vocabulary's, which tells its length.
  [[nodiscard]] bool is_run(TokenId id) const noexcept { return id >= scores_.size(); }
  [[nodiscard]] TokenId one_longer(TokenId run) const noexcept {
    return run == unknown_ ? static_cast<TokenId>(scores_.size()) : run + 1;
  }

  // The sum after these cached tokens, all within reach. Each run gets the unknown token's id.
  [[nodiscard]] float add(float score, std::span<TokenId> ids) const noexcept {
    const std::span<const float> scores = scores_;
    for (TokenId& id : ids) {
      if (id < scores.size()) [[likely]] {
        score += scores[id];
        continue;
      }
      for (std::size_t n = id - scores.size() + 2; n > 0; --n) score += scores[unknown_];
      id = unknown_;
    }
    return score;
  }

  static void tables(auto& self, auto& archive) {
    archive(self.scores_, self.unknown_, self.steepest_);
  }

 private:
  std::vector<float> scores_;
  TokenId unknown_ = kNoToken;
  float steepest_ = 1;  // No character moves the sum by more.
};

}  // namespace tokserve::tokenizers
