#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>

#include "base/clock.hpp"
#include "base/sizes.hpp"
#include "core/runtime/history_entry.hpp"
#include "core/runtime/history_shard.hpp"
#include "tokenizers/encoding/history.hpp"

namespace tokserve::core {

// Keeps the ids of the blocks of chat prompts, for all models and threads, so that a conversation
// that is sent again is not encoded again. A hash only finds a block, which is then compared in
// full, so it never changes an answer. Any thread may use it.
class HistoryCache {
 public:
  // About a full batch of words. Shorter blocks would slow down the text that is not found.
  static constexpr std::size_t kBlockBytes = 8 * kKiB;

  struct Stats {
    std::uint64_t hits = 0;  // Of blocks.
    std::uint64_t misses = 0;
    std::uint64_t hit_bytes = 0;  // Of text.
    std::uint64_t evictions = 0;
    std::size_t bytes = 0;
  };

  // The cache as one request sees it. The cache must outlive its use.
  class View final : public tokenizers::History {
   public:
    View(HistoryCache& cache, HistoryScope scope) noexcept;

    [[nodiscard]] std::size_t block_bytes() const noexcept override { return cache_.block_bytes_; }
    [[nodiscard]] Lookup recall(const tokenizers::PromptBlock& block,
                                Buffer<tokenizers::TokenId>& ids) override;
    void keep(std::uint64_t key, const tokenizers::PromptBlock& block,
              std::span<const tokenizers::TokenId> ids, float running_score) override;

   private:
    HistoryCache& cache_;
    HistoryScope scope_;
    std::uint64_t seed_;
  };

  explicit HistoryCache(std::size_t max_bytes, std::size_t block_bytes = kBlockBytes);

  // Whether a prompt of this size could gain from it. With a limit of 0, none can.
  [[nodiscard]] bool is_for(std::size_t prompt_bytes) const noexcept {
    return !parts_.empty() && prompt_bytes > block_bytes_;
  }

  void forget(std::uint64_t load_number) noexcept;
  void release_if_unused_since(Clock::time_point time) noexcept;
  [[nodiscard]] Stats stats() const;

 private:
  struct Part {
    explicit Part(std::size_t max_bytes) noexcept : shard(max_bytes) {}

    HistoryShard shard;
    std::atomic<std::uint64_t> hits = 0;
    std::atomic<std::uint64_t> misses = 0;
    std::atomic<std::uint64_t> hit_bytes = 0;
  };

  [[nodiscard]] Part& part_of(std::uint64_t key) noexcept { return parts_[key % parts_.size()]; }

  std::size_t block_bytes_;
  std::uint64_t secret_;  // So that nobody can tell which blocks share a key or a shard.
  std::deque<Part> parts_;
  alignas(64) std::atomic<Clock::time_point> last_use_ = Clock::time_point();
};

}  // namespace tokserve::core
