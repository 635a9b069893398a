#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "tokenizers/kernels/class_table.hpp"
#include "tokenizers/kernels/masks/mask.hpp"

namespace tokserve::tokenizers::masks {

// The classes of 64 bytes of text. Every byte of a character has the character's classes. Bits past
// the end of the text are 0.
template <typename Set>
class ClassWindow {
 public:
  ClassWindow(const char* text, const ClassTable::Flags* flags, std::size_t size) noexcept
      : text_(text),
        flags_(flags),
        inside_(first_bits(size)),
        non_ascii_(text_.template with_bit<7>() & inside_),
        continuations_(non_ascii_ & ~text_.template with_bit<6>()) {}

  template <ClassTable::Flags Flag>
  [[nodiscard]] Mask in_class() const noexcept {
    return flags_.template with_bit<std::countr_zero(Flag)>() & inside_;
  }
  [[nodiscard]] Mask equal_to(char byte) const noexcept { return text_.equal_to(byte) & inside_; }

  [[nodiscard]] Mask inside() const noexcept { return inside_; }
  [[nodiscard]] Mask non_ascii() const noexcept { return non_ascii_; }
  [[nodiscard]] Mask continuations() const noexcept { return continuations_; }

 private:
  typename Set::Bytes text_;
  typename Set::Bytes flags_;
  Mask inside_;
  Mask non_ascii_;
  Mask continuations_;
};

// Gives windows at rising places of a text. Where a window starts depends on the one before, so
// the classes are looked up ahead, in a loop in which nothing waits.
template <typename Set>
class ClassWindows {
 public:
  ClassWindows(const ClassTable& table, std::string_view text) noexcept
      : table_(table), text_(text) {}

  // `begin` is the start of a character.
  [[nodiscard]] ClassWindow<Set> at(std::size_t begin) noexcept {
    if (begin >= limit_) [[unlikely]] {
      const std::string_view stretch(&text_[begin], std::min(kStretch, text_.size() - begin));
      Set::write_flags(table_, stretch, flags_.data());
      begin_ = begin;
      limit_ = begin + stretch.size() == text_.size() ? SIZE_MAX : begin + kStretch - kWindow;
    }
    return {&text_[begin], &flags_[begin - begin_], text_.size() - begin};
  }

 private:
  static constexpr std::size_t kStretch = 4096;

  const ClassTable& table_;
  std::string_view text_;
  std::size_t begin_ = 0;  // Of the stretch whose flags are at hand.
  std::size_t limit_ = 0;  // A window from here on needs the next.
  alignas(kWindow) std::array<ClassTable::Flags, kStretch + kWindow> flags_;
};

// A Set's write_flags() gives each byte of a stretch the flags of its character, and may write a
// window more. The stretch starts at a character, but may end within one. This part of it writes
// those of the characters that start at `leads`, none of which is ASCII.
inline void write_flags_of_sequences(const ClassTable& table, const char* text, Mask leads,
                                     ClassTable::Flags* flags) noexcept {
  for (; leads != 0; leads &= leads - 1) {
    const std::size_t at = lowest_bit(leads);
    // What lands past the character is overwritten, or lies on ASCII and is put right later.
    const std::uint32_t four = table.of_sequence(text + at) * 0x01010101U;
    std::memcpy(flags + at, &four, sizeof four);
  }
}

// A write_flags() for a Set that looks up only ASCII in vectors, with write_ascii_flags(). That
// leaves the flags of other bytes as they are.
template <typename Set>
void write_flags_in_two_passes(const ClassTable& table, std::string_view stretch,
                               ClassTable::Flags* flags) noexcept {
  for (std::size_t at = 0; at < stretch.size(); at += kWindow) {
    const typename Set::Bytes bytes(&stretch[at]);
    const Mask leads = bytes.template with_bit<7>() & bytes.template with_bit<6>();
    write_flags_of_sequences(table, &stretch[at], leads & first_bits(stretch.size() - at),
                             flags + at);
  }
  Set::write_ascii_flags(table, stretch, flags);
}

}  // namespace tokserve::tokenizers::masks
