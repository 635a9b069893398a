#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/hash.hpp"

namespace tokserve::bulk {

// Tells whether bytes that were written in any pieces are still the same. No word waits for the one
// before it, so the thread that writes the output hardly notices it, as it would zlib's CRC.
class Checksum {
 public:
  void add(std::string_view bytes) noexcept {
    for (; !bytes.empty() && size_ % kWord != 0; bytes.remove_prefix(1)) add_byte(bytes[0]);
    std::uint64_t sum = sum_;
    std::uint64_t size = size_;
    for (; bytes.size() >= kWord; bytes.remove_prefix(kWord)) {
      sum += hash_words(load_word(bytes.data()), size += kWord);
    }
    sum_ = sum;
    size_ = size;
    for (const char byte : bytes) add_byte(byte);
  }

  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }
  bool operator==(const Checksum&) const = default;

 private:
  static constexpr std::size_t kWord = sizeof(std::uint64_t);

  void add_byte(char byte) noexcept {
    open_word_ |= std::uint64_t{static_cast<unsigned char>(byte)} << (size_++ % kWord * 8);
    if (size_ % kWord != 0) return;
    sum_ += hash_words(open_word_, size_);
    open_word_ = 0;
  }

  std::uint64_t size_ = 0;
  std::uint64_t sum_ = 0;
  std::uint64_t open_word_ = 0;
};

}  // namespace tokserve::bulk
