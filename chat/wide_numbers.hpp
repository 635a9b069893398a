#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "chat/values/arena.hpp"
#include "chat/values/value.hpp"

namespace tokserve::chat {

// The numbers that Python's json.loads() reads and a strict parser does not: NaN, Infinity, floats
// out of range, and integers that no int64 holds. They are taken out of a document before it is
// parsed. Each leaves a stand-in, which is an integer that only a uint64 holds.
class WideNumbers {
 public:
  // So many readable bytes follow a document that was rewritten.
  static constexpr std::size_t kPadding = 64;

  // Returns the document with its stand-ins, or `json` itself if it needs none. The result is valid
  // JSON only if Python could read `json`. The guard is told of the memory first, and may throw.
  [[nodiscard]] std::string_view take_from(std::string_view json, const MemoryGuard& guard = {});
  void clear() noexcept { spellings_.clear(); }

  [[nodiscard]] bool empty() const noexcept { return spellings_.empty(); }
  // For a number of the returned document. If that is not valid, a parser may meet others in this
  // range before it finds out, as in 18446744073709551615x.
  [[nodiscard]] bool is_stand_in(std::uint64_t number) const noexcept {
    const std::uint64_t place = number - kFirstStandIn;
    return place < spellings_.size() && (place == 0 || spellings_[place - 1] == ' ');
  }
  [[nodiscard]] std::string_view spelling(std::uint64_t stand_in) const noexcept;
  // A float, or a big integer whose digits lie in the arena.
  [[nodiscard]] Value value(std::uint64_t stand_in, Arena& arena) const;

  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    return document_.capacity() + spellings_.capacity();
  }

 private:
  static constexpr std::uint64_t kFirstStandIn = std::uint64_t{1} << 63U;

  std::string document_;
  std::string spellings_;  // Each ends in a space. A stand-in holds the place of its own.
};

}  // namespace tokserve::chat
