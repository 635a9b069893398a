#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

namespace tokserve {

// Throws std::bad_alloc. With `huge`, asks for huge pages where the size can fill one.
[[nodiscard]] void* map_pages(std::size_t bytes, bool huge);
// For pages that have not been touched yet.
void ask_for_huge_pages(void* pages, std::size_t bytes) noexcept;
void unmap_pages(void* pages, std::size_t bytes) noexcept;

// A zero-filled array straight from the system: pages cost nothing until they are touched, and
// go back when the array does. Huge pages spare a randomly probed table its TLB misses.
template <typename T>
  requires std::is_trivially_copyable_v<T>
class PageArray {
 public:
  PageArray() = default;
  PageArray(std::size_t size, bool huge)
      : data_(static_cast<T*>(map_pages(size * sizeof(T), huge))), size_(size) {}
  PageArray(PageArray&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  PageArray& operator=(PageArray&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~PageArray() { unmap_pages(data_, size_ * sizeof(T)); }

  void prefer_huge_pages() noexcept { ask_for_huge_pages(data_, size_ * sizeof(T)); }

  [[nodiscard]] const T* data() const noexcept { return data_; }
  [[nodiscard]] T* begin() noexcept { return data_; }
  [[nodiscard]] T* end() noexcept { return data_ + size_; }
  [[nodiscard]] T& operator[](std::size_t i) noexcept { return data_[i]; }
  [[nodiscard]] const T& operator[](std::size_t i) const noexcept { return data_[i]; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace tokserve
