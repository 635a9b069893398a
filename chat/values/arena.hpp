#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "chat/values/value.hpp"

namespace tokserve::chat {

// Is told how many more bytes are about to be allocated, and can refuse by throwing.
using MemoryGuard = std::function<void(std::size_t bytes)>;

// Memory for values, which all last until reset(). Moving the arena keeps them where they are.
// One thread may use it at a time.
class Arena {
 public:
  // Ends every value, and keeps a little memory for the next ones.
  void reset(MemoryGuard guard = {});
  [[nodiscard]] std::size_t allocated_bytes() const noexcept { return allocated_bytes_; }
  // Calls visit(bytes) for each stretch of its memory.
  void for_each_block(const auto& visit) const {
    for (const Block& block : blocks_) visit(std::string_view(block.memory.get(), block.bytes));
  }

  // These copy the text, the items or the entries, but not what those point to.
  [[nodiscard]] Value string(std::string_view text);
  [[nodiscard]] Value list(std::span<const Value> items, Value::Kind kind = Value::Kind::kList);
  // The keys must be strings. As in Python, a repeated one has its first place and its last value.
  [[nodiscard]] Value dict(std::span<const DictEntry> entries);
  // A copy of a dict in which the key has this value: in its old place, or else at the end.
  [[nodiscard]] Value with(Value dict, std::string_view key, Value value);

  // Room for the caller to fill.
  template <typename T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard]] std::span<T> allocate(std::size_t count) {
    return {static_cast<T*>(allocate_bytes(count * sizeof(T))), count};
  }

  template <typename T, typename... Parts>
    requires std::is_trivially_destructible_v<T>
  [[nodiscard]] T* make(Parts&&... parts) {
    return new (allocate_bytes(sizeof(T))) T{std::forward<Parts>(parts)...};
  }

 private:
  static constexpr std::size_t kAlignment = 8;

  struct FreeBlock {
    void operator()(char* block) const noexcept { ::operator delete(block); }
  };
  struct Block {
    std::unique_ptr<char, FreeBlock> memory;
    std::size_t bytes;
  };

  [[nodiscard]] void* allocate_bytes(std::size_t bytes) {
    bytes = (bytes + kAlignment - 1) & ~(kAlignment - 1);
    if (bytes >= room_) [[unlikely]] {
      add_block(bytes);
    }
    room_ -= bytes;
    return std::exchange(next_, next_ + bytes);
  }
  void add_block(std::size_t least_bytes);

  std::vector<Block> blocks_;
  char* next_ = nullptr;
  std::size_t room_ = 0;
  std::size_t last_block_bytes_ = 0;
  std::size_t allocated_bytes_ = 0;
  MemoryGuard guard_;
};

// Makes a dict of entries with string keys where they stand, as Arena::dict() does of a copy.
[[nodiscard]] Value dict_in_place(std::span<DictEntry> entries);

}  // namespace tokserve::chat
