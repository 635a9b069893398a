#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tokenizers/kernels/byte_set.hpp"
#include "tokenizers/text/aligned_text.hpp"

namespace tokserve::tokenizers {

// Finds the places where one of a set of strings may start, by their first three bytes. It misses
// none, and may find others too: but for characters of up to three bytes it is exact.
class PrefixFilter {
 public:
  explicit PrefixFilter(Kernel kernel) noexcept : first_bytes_(kernel) {}

  // It is UTF-8, and not empty.
  void add(std::string_view prefix);
  // Adds each character in [begin, end).
  void add_characters(char32_t begin, char32_t end);

  // Goes through one text, which must outlive it, as must the filter.
  class Search {
   public:
    Search(const PrefixFilter& filter, const TextView& text) noexcept
        : filter_(filter), text_(text.bytes) {}

    // The first place from `from` on, or the text's size. `from` is past the place found before.
    [[nodiscard]] std::size_t next(std::size_t from) noexcept {
      do {
        while (taken_ < count_) {
          if (const std::size_t place = begin_ + places_[taken_++]; place >= from) return place;
        }
      } while (search_on(from));
      return text_.size();
    }

   private:
    static constexpr std::size_t kStretch = 2048;

    bool search_on(std::size_t from) noexcept;

    const PrefixFilter& filter_;
    std::string_view text_;
    std::size_t begin_ = 0;  // The stretch that was searched last.
    std::size_t end_ = 0;
    std::size_t count_ = 0;
    std::size_t taken_ = 0;
    std::array<std::uint16_t, kStretch + TextView::kPadding> places_;
  };

 private:
  // By the low six bits of the second byte, a bit for those of the third.
  using Tails = std::array<std::uint64_t, 64>;

  std::size_t keep_likely(const char* text, std::uint16_t* places,
                          std::size_t count) const noexcept;

  ByteSet first_bytes_;
  std::vector<Tails> tails_;
  std::array<std::uint8_t, 256> tails_of_{};  // By first byte: 0, or 1 + a place in tails_.
};

}  // namespace tokserve::tokenizers
