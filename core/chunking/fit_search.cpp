#include "core/chunking/fit_search.hpp"

#include <algorithm>

namespace tokserve::core {
namespace {

// After so many the text has proved too uneven for estimates.
constexpr std::size_t kMostEstimates = 5;
constexpr std::size_t kAmpleBytesPerToken = 8;

}  // namespace

void FitSearch::start(std::size_t room, Trial fitting, std::size_t too_long) noexcept {
  room_ = room;
  earlier_ = fitting_;
  fitting_ = last_ = fitting;
  too_long_ = too_long;
  trials_ = 0;
}

void FitSearch::record(Trial trial) noexcept {
  last_ = trial;
  ++trials_;
  if (trial.tokens <= room_) {
    fitting_ = trial;
  } else {
    too_long_ = trial.bytes;
  }
}

std::size_t FitSearch::guess() const noexcept {
  if (trials_ >= kMostEstimates) return std::min(2 * fitting(), (fitting() + too_long_) / 2);

  const auto real = [](std::size_t number) { return static_cast<double>(number); };
  const Trial sample =
      trials_ > 0 ? last_ : Trial{last_.bytes + earlier_.bytes, last_.tokens + earlier_.tokens};
  const double bytes_per_token = real(sample.bytes) / real(std::max<std::size_t>(sample.tokens, 1));
  const double estimate =
      real(last_.bytes) + (real(room_) + 0.5 - real(last_.tokens)) * bytes_per_token;
  // A trial costs its length, so it must be in proportion to the chunks around it.
  const std::size_t affordable =
      std::max({kAmpleBytesPerToken * room_, 4 * fitting(), 2 * earlier_.bytes});
  return static_cast<std::size_t>(
      std::clamp(estimate, real(fitting()), real(std::min(too_long_, affordable))));
}

}  // namespace tokserve::core
