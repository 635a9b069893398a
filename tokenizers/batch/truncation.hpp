#pragma once

#include <array>
#include <cstddef>

#include "tokenizers/encoding/options.hpp"
#include "tokenizers/text/aligned_text.hpp"

namespace tokserve::tokenizers {

// The windows that a sequence is cut into. The first is what plain truncation keeps.
class Windows {
 public:
  // Throws InputError if overflow is wanted but the windows could not move on.
  Windows(std::size_t length, std::size_t kept, const Truncation& truncation);

  [[nodiscard]] std::size_t count() const noexcept { return count_; }
  [[nodiscard]] Span operator[](std::size_t i) const noexcept;
  [[nodiscard]] std::size_t total_size() const noexcept;

 private:
  std::size_t length_ = 0;
  std::size_t size_ = 0;
  std::size_t step_ = 0;
  std::size_t count_ = 1;
  Side side_ = Side::kRight;
};

using Lengths = std::array<std::size_t, 2>;  // Of a sample's sequences; a missing one has 0.

// The room that special tokens leave. Throws InputError if they do not fit.
[[nodiscard]] std::size_t room_for_text(const Truncation& truncation, std::size_t special_tokens);

// How many of a sequence's tokens are worth encoding, or SIZE_MAX for all. Throws as the above.
[[nodiscard]] std::size_t tokens_wanted(const Truncation& truncation, std::size_t special_tokens);

// How many tokens of each sequence stay, when together they exceed `room`. Throws InputError if
// the strategy cannot make them fit.
[[nodiscard]] Lengths kept_lengths(Lengths lengths, bool is_pair, std::size_t room,
                                   Truncation::Strategy strategy);

}  // namespace tokserve::tokenizers
