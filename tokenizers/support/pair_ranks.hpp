#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/pages.hpp"
#include "tokenizers/text/token_id.hpp"

namespace tokserve::tokenizers {

struct Merge {
  TokenId left;
  TokenId right;
  TokenId result;
};

// From a pair of tokens to the rank of their merge, and from there to its result.
//
// The hash is perfect: keys fall into small buckets, and each bucket has a "pilot" that was chosen
// to send its keys to free slots. So a lookup reads one slot and takes no branch.
class PairRanks {
 public:
  static constexpr unsigned kRankBits = 22;
  static constexpr std::uint32_t kNoRank = (1U << kRankBits) - 1;
  // Of the hash, which vector code works out too.
  static constexpr unsigned kFoldShift = 23;
  static constexpr unsigned kPilotShift = 20;
  static constexpr std::uint64_t kFirstFactor = 0xD6E8FEB86659FD93U;

  [[nodiscard]] static std::uint64_t key_of(TokenId left, TokenId right) noexcept {
    return std::uint64_t{left} << kIdBits | right;
  }

  // The rank of a key, from the slot that it would be in.
  [[nodiscard]] static std::uint32_t rank_in(std::uint64_t slot, std::uint64_t key) noexcept {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(slot ^ key << kRankBits, kNoRank));
  }

  // What lookups read, by value, so that a loop can hold it in registers.
  struct View {
    const std::uint64_t* slots;
    const std::uint16_t* pilots;
    const TokenId* results;  // By rank.
    std::uint64_t seed;
    std::uint64_t slot_count;
    unsigned bucket_shift;

    [[nodiscard]] const std::uint64_t* slot_for(std::uint64_t key) const noexcept {
      const std::uint64_t hash = hash_of(key, seed);
      return slots + slot_of(hash, pilots[hash >> bucket_shift], slot_count);
    }
    [[nodiscard]] std::uint32_t rank(TokenId left, TokenId right) const noexcept {
      const std::uint64_t key = key_of(left, right);
      return rank_in(*slot_for(key), key);
    }
    [[nodiscard]] TokenId result(std::uint32_t rank) const noexcept { return results[rank]; }
  };

  PairRanks() = default;  // To be read into.
  // A merge's rank is its place in the list; one that is listed twice has the later.
  // Throws LoadError if there are too many.
  explicit PairRanks(std::span<const Merge> list);

  [[nodiscard]] std::size_t size() const noexcept { return results_.size(); }
  [[nodiscard]] View view() const noexcept {
    return {&slots_[0], pilots_.data(), results_.data(), seed_, slots_.size(), bucket_shift_};
  }

  // Calls visit(left, right, rank) for each pair.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      const std::uint64_t slot = slots_[i];
      if (slot == kEmpty) continue;
      visit(static_cast<TokenId>(slot >> (kRankBits + kIdBits)),
            static_cast<TokenId>(slot >> kRankBits) & ((1U << kIdBits) - 1),
            static_cast<std::uint32_t>(slot) & kNoRank);
    }
  }

  static void tables(auto& self, auto& archive) {
    archive(self.slots_, self.pilots_, self.results_, self.seed_, self.bucket_shift_);
  }

 private:
  static constexpr unsigned kIdBits = 21;
  static constexpr std::uint64_t kEmpty = UINT64_MAX;  // No pair has that key, or that rank.

  // One product alone would lay neighbouring ids on a lattice, and crowd some buckets.
  [[nodiscard]] static std::uint64_t hash_of(std::uint64_t key, std::uint64_t seed) noexcept {
    const std::uint64_t product = key * seed;
    return product ^ product << kFoldShift;
  }
  [[nodiscard]] static std::size_t slot_of(std::uint64_t hash, std::uint64_t pilot,
                                           std::uint64_t slot_count) noexcept {
    // The keys of a bucket share the top of their hash, so the pilot multiplies its middle.
    return (hash * (kFirstFactor + (pilot << kPilotShift)) >> 32U) * slot_count >> 32U;
  }

  bool try_to_place(std::span<const Merge> list);
  bool place_bucket(std::span<const std::uint64_t> entries, std::vector<bool>& is_taken);

  PageArray<std::uint64_t> slots_;     // A key, above its rank.
  std::vector<std::uint16_t> pilots_;  // One more than there are buckets, for wider reads.
  std::vector<TokenId> results_;
  std::uint64_t seed_ = 0x9E3779B97F4A7C15U;
  unsigned bucket_shift_ = 0;
};

}  // namespace tokserve::tokenizers
