#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tokenizers/kernels/masks/split_at_cuts.hpp"
#include "tokenizers/kernels/masks/split_by_classes.hpp"
#include "tokenizers/kernels/masks/split_words.hpp"
#include "tokenizers/kernels/neon/vectors.hpp"

namespace tokserve::tokenizers::neon {

// What masks/mask.hpp asks for.
struct Set {
  using Mask = masks::Mask;

  class Bytes {
   public:
    explicit Bytes(const void* bytes) noexcept : dealt_(load_dealt(bytes)) {}

    [[nodiscard]] Mask equal_to(char byte) const noexcept {
      const uint8x16_t wanted = vdupq_n_u8(utf8::byte(byte));
      return bits_where(dealt_, [wanted](uint8x16_t bytes) { return vceqq_u8(bytes, wanted); });
    }
    template <int Bit>
    [[nodiscard]] Mask with_bit() const noexcept {
      return bits_where(dealt_,
                        [](uint8x16_t bytes) { return vtstq_u8(bytes, vdupq_n_u8(1U << Bit)); });
    }

   private:
    uint8x16x4_t dealt_;
  };

  static void write_flags(const ClassTable& table, std::string_view stretch,
                          ClassTable::Flags* flags) noexcept {
    masks::write_flags_in_two_passes<Set>(table, stretch, flags);
  }

  static void write_ascii_flags(const ClassTable& table, std::string_view stretch,
                                ClassTable::Flags* flags) noexcept {
    const AsciiTable ascii(table.first_plane());
    for (std::size_t at = 0; at < stretch.size(); at += 16) {
      store(flags + at, ascii.look_up(load(&stretch[at]), load(flags + at)));
    }
  }

  static void append_spans(Mask begins, Mask ends, std::size_t base, Buffer<Span>& spans) {
    masks::append_spans_by_bit(begins, ends, base, spans);
  }
  static void append_touching_spans(Mask ends, std::size_t base, Buffer<Span>& spans) {
    append_spans(ends | 1U, ends, base, spans);
  }
};

[[gnu::flatten]] inline void split_words(const WordRules& rules, std::string_view text,
                                         std::size_t begin, Buffer<Span>& words) {
  masks::split_words<Set>(rules, text, begin, words);
}

[[gnu::flatten]] inline void split_by_classes(const ClassRules& rules, std::string_view text,
                                              std::size_t begin, Buffer<Span>& spans) {
  masks::split_by_classes<Set>(rules, text, begin, spans);
}

[[gnu::flatten]] inline void split_at_cuts(const std::uint8_t* is_cut, const char* text, Span word,
                                           Buffer<Span>& parts) {
  masks::split_at_cuts<Set>(is_cut, text, word, parts);
}

}  // namespace tokserve::tokenizers::neon
