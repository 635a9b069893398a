#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/runtime/history_entry.hpp"

namespace tokserve::core {

// A share of the history cache, under one lock. A key has at most one entry, and those that were
// used least lately make room. Any thread may use it.
class alignas(64) HistoryShard {
 public:
  using Entry = std::shared_ptr<const HistoryEntry>;
  struct Usage {
    std::size_t bytes = 0;
    std::uint64_t evictions = 0;
  };

  explicit HistoryShard(std::size_t max_bytes) noexcept;

  [[nodiscard]] Entry find(std::uint64_t key);  // Or null.
  // Whether a block that was not found is worth its copy. Any is, until a quarter of the shard is
  // in use. From then on it must come twice, so text that never comes again drives nothing out.
  [[nodiscard]] bool admits(std::uint64_t key);
  void insert(std::uint64_t key, Entry entry);

  // Drops the entries of one load of a model, or all.
  void forget(std::optional<std::uint64_t> load_number) noexcept;
  [[nodiscard]] Usage usage() const;

 private:
  struct Item {
    std::uint64_t key;
    Entry entry;
  };
  using Items = std::list<Item>;

  // The caller frees `removed` once it has let go of the lock.
  void remove(Items::iterator item, Items& removed) noexcept;

  const std::size_t seen_slots_;
  const std::size_t max_entry_bytes_;  // Of all together.

  mutable std::mutex mutex_;
  Items items_;  // The latest to be used is first.
  std::unordered_map<std::uint64_t, Items::iterator> by_key_;
  std::vector<std::uint32_t> seen_;  // Bits of the keys that were turned away. Made on first use.
  std::size_t entry_bytes_ = 0;
  std::uint64_t evictions_ = 0;
};

}  // namespace tokserve::core
