#include "tokenizers/batch/truncation.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

#include "base/errors.hpp"

namespace tokserve::tokenizers {

Windows::Windows(std::size_t length, std::size_t kept, const Truncation& truncation)
    : length_(length), size_(std::min(length, kept)), side_(truncation.side) {
  if (size_ == length || !truncation.keep_overflow) return;
  if (size_ == 0) {
    throw InputError("max_length leaves no room for one of the sequences, so it has no windows",
                     "max_length");
  }
  if (truncation.stride >= size_) {
    throw InputError("stride must be less than the " + std::to_string(size_) +
                         " tokens that fit in a window, not " + std::to_string(truncation.stride),
                     "stride");
  }
  step_ = size_ - truncation.stride;
  count_ = 1 + (length - size_ + step_ - 1) / step_;
}

Span Windows::operator[](std::size_t i) const noexcept {
  const std::size_t begin = i * step_;
  const std::size_t end = std::min(begin + size_, length_);
  return side_ == Side::kRight ? Span::of(begin, end) : Span::of(length_ - end, length_ - begin);
}

std::size_t Windows::total_size() const noexcept {
  return (count_ - 1) * size_ + (*this)[count_ - 1].size();
}

std::size_t room_for_text(const Truncation& truncation, std::size_t special_tokens) {
  if (truncation.max_length < special_tokens) {
    throw InputError("max_length is " + std::to_string(truncation.max_length) +
                         ", but the special tokens alone take " + std::to_string(special_tokens),
                     "max_length");
  }
  return truncation.max_length - special_tokens;
}

std::size_t tokens_wanted(const Truncation& truncation, std::size_t special_tokens) {
  if (truncation.strategy == Truncation::Strategy::kNone || truncation.keep_overflow)
    return SIZE_MAX;
  // One more than fits shows that the text is cut.
  return std::min(room_for_text(truncation, special_tokens), SIZE_MAX - 1) + 1;
}

Lengths kept_lengths(Lengths lengths, bool is_pair, std::size_t room,
                     Truncation::Strategy strategy) {
  using enum Truncation::Strategy;
  if (room == 0) return {0, 0};
  if (strategy == kLongestFirst) {
    // The longer one gets the odd place; of equals, the second.
    const std::size_t shorter = lengths[0] > lengths[1] ? 1 : 0;
    lengths[shorter] = std::min(lengths[shorter], room / 2);
    lengths[1 - shorter] = room - lengths[shorter];
    return lengths;
  }
  if (strategy == kOnlySecond && !is_pair) {
    throw InputError("truncation is only_second, but a text that is too long has no pair",
                     "truncation");
  }
  const std::size_t cut = strategy == kOnlyFirst ? 0 : 1;
  if (lengths[1 - cut] >= room) {
    throw InputError(std::string("the ") + (cut == 0 ? "second" : "first") +
                         " sequence may not be cut, and leaves the other no room within max_length",
                     "truncation");
  }
  lengths[cut] = room - lengths[1 - cut];
  return lengths;
}

}  // namespace tokserve::tokenizers
