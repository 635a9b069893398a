#include "tokenizers/kernels/prefix_filter.hpp"

#include <algorithm>

namespace tokserve::tokenizers {
namespace {

constexpr std::uint64_t kAnyByte = ~std::uint64_t{0};

unsigned low_bits(char byte) noexcept { return utf8::byte(byte) & 0x3FU; }

}  // namespace

void PrefixFilter::add(std::string_view prefix) {
  const unsigned first = utf8::byte(prefix[0]);
  if (tails_of_[first] == 0) {
    tails_.emplace_back();
    tails_of_[first] = static_cast<std::uint8_t>(tails_.size());
    first_bytes_.add(prefix[0]);
  }
  Tails& tails = tails_[tails_of_[first] - 1];
  if (prefix.size() == 1) {
    tails.fill(kAnyByte);
  } else {
    tails[low_bits(prefix[1])] |=
        prefix.size() == 2 ? kAnyByte : std::uint64_t{1} << low_bits(prefix[2]);
  }
}

void PrefixFilter::add_characters(char32_t begin, char32_t end) {
  // Characters of four bytes share their first three in blocks of 64.
  for (char32_t code = begin; code < end; code = code < 0x10000 ? code + 1 : (code | 0x3FU) + 1) {
    std::array<char, utf8::kMaxBytes> bytes{};
    add({bytes.data(), utf8::encode(code, bytes.data())});
  }
}

// In Cyrillic or Japanese most characters get this far, so it has no branch.
std::size_t PrefixFilter::keep_likely(const char* text, std::uint16_t* places,
                                      std::size_t count) const noexcept {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint16_t place = places[i];
    const char* const bytes = text + place;
    const Tails& tails = tails_[std::size_t{tails_of_[utf8::byte(bytes[0])]} - 1];
    places[kept] = place;
    kept += tails[low_bits(bytes[1])] >> low_bits(bytes[2]) & 1U;
  }
  return kept;
}

bool PrefixFilter::Search::search_on(std::size_t from) noexcept {
  begin_ = std::max(from, end_);
  if (begin_ >= text_.size() || filter_.tails_.empty()) return false;
  const std::string_view stretch = text_.substr(begin_, kStretch);
  end_ = begin_ + stretch.size();
  count_ = filter_.keep_likely(stretch.data(), places_.data(),
                               filter_.first_bytes_.find_all(stretch, places_.data()));
  taken_ = 0;
  return true;
}

}  // namespace tokserve::tokenizers
