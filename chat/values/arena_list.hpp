#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "chat/values/arena.hpp"

namespace tokserve::chat {

// A list that grows within an arena, whose guard therefore bounds it. A copy shares the items, so
// only one of the two may grow. It takes fewer than 2^31 items.
template <typename T>
class ArenaList {
 public:
  void reserve(Arena& arena, std::size_t capacity) {
    if (capacity <= capacity_) return;
    T* const larger = arena.allocate<T>(capacity).data();
    std::ranges::copy(items(), larger);
    items_ = larger;
    capacity_ = static_cast<std::uint32_t>(capacity);
  }

  // The reference lasts until the list grows again.
  T& push_back(Arena& arena, const T& item) {
    if (size_ == capacity_) reserve(arena, std::max<std::size_t>(1, std::size_t{2} * size_));
    return items_[size_++] = item;
  }

  [[nodiscard]] std::span<T> items() const noexcept { return {items_, size_}; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

 private:
  T* items_ = nullptr;
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = 0;
};

}  // namespace tokserve::chat
