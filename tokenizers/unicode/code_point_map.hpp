#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "tokenizers/unicode/code_point_set.hpp"

namespace tokserve::tokenizers {

// A value for every code point, in two loads. All values start as T{}.
template <typename T>
class CodePointMap {
 public:
  CodePointMap() : block_of_(kCodePointLimit / kBlockSize), values_(kBlockSize) {}

  // What lookups read, by value, so that a loop can hold it in registers.
  struct View {
    const std::uint16_t* block_of;
    const T* values;

    [[nodiscard]] T operator[](char32_t code) const noexcept {
      return values[block_of[code / kBlockSize] * kBlockSize + code % kBlockSize];
    }
  };

  [[nodiscard]] View view() const noexcept { return {block_of_.data(), values_.data()}; }
  [[nodiscard]] T operator[](char32_t code) const noexcept { return view()[code]; }

  void set(char32_t code, T value) { own(code / kBlockSize)[code % kBlockSize] = value; }
  void set(char32_t begin, char32_t end, T value) {
    update(begin, end, [value](T) { return value; });
  }
  void set(const CodePointSet& codes, T value) {
    codes.for_each_range([&](char32_t begin, char32_t end) { set(begin, end, value); });
  }
  void add_flags(const CodePointSet& codes, T flags) {
    codes.for_each_range([&](char32_t begin, char32_t end) {
      update(begin, end, [flags](T value) { return static_cast<T>(value | flags); });
    });
  }

  static void tables(auto& self, auto& archive) {
    archive(self.block_of_, self.values_, self.shared_);
  }

 private:
  static constexpr std::size_t kBlockSize = 128;

  // Whole blocks that were equal stay shared, so that a set of whole planes takes little room.
  template <typename Change>
  void update(std::size_t begin, std::size_t end, Change change) {
    std::size_t shared_before = SIZE_MAX;
    std::uint16_t shared_after = 0;
    while (begin < end) {
      const std::size_t block = begin / kBlockSize;
      const std::size_t size = std::min(end, (block + 1) * kBlockSize) - begin;
      if (size == kBlockSize && block_of_[block] == shared_before) {
        block_of_[block] = shared_after;
        shared_[shared_after] = 1;
      } else {
        shared_before =
            size == kBlockSize && shared_[block_of_[block]] != 0 ? block_of_[block] : SIZE_MAX;
        T* values = own(block) + begin % kBlockSize;
        std::transform(values, values + size, values, change);
        shared_after = block_of_[block];
      }
      begin += size;
    }
  }

  T* own(std::size_t block) {
    if (shared_[block_of_[block]] != 0) {
      values_.resize(values_.size() + kBlockSize);
      std::copy_n(&values_[block_of_[block] * kBlockSize], kBlockSize,
                  &values_[values_.size() - kBlockSize]);
      block_of_[block] = static_cast<std::uint16_t>(shared_.size());
      shared_.push_back(0);
    }
    return &values_[block_of_[block] * kBlockSize];
  }

  std::vector<std::uint16_t> block_of_;
  std::vector<T> values_;
  std::vector<std::uint8_t> shared_{1};
};

}  // namespace tokserve::tokenizers
