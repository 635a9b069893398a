#include "tokenizers/models/vocabulary.hpp"

#include <algorithm>
#include <bit>
#include <string>

#include "base/errors.hpp"
#include "base/hash.hpp"
#include "base/messages.hpp"

namespace tokserve::tokenizers {
namespace {

constexpr std::uint32_t kEntryBits = kIdLimit;

std::uint32_t tag(std::uint64_t hash) noexcept {
  return static_cast<std::uint32_t>(hash >> 32U) & ~kEntryBits;
}

}  // namespace

void Vocabulary::reserve(std::size_t count) {
  count = std::min<std::size_t>(count, kIdLimit);
  ids_.reserve(count);
  entry_of_id_.reserve(count);
  if (2 * count > slots_.size()) reindex(count);
}

void Vocabulary::add(std::string_view token, std::uint64_t id) {
  if (id >= kIdLimit || ids_.size() >= kIdLimit) {
    throw LoadError("the token " + in_quotes(token) + " has the id " + std::to_string(id) +
                    ", but ids and their count must stay below " + std::to_string(kIdLimit));
  }
  if (2 * ids_.size() >= slots_.size()) reindex(ids_.size() + 1);
  const auto entry = static_cast<std::uint32_t>(ids_.size());
  tokens_.push_back(token);
  ids_.push_back(static_cast<TokenId>(id));
  if (id >= entry_of_id_.size()) entry_of_id_.resize(id + 1, kNoEntry);
  entry_of_id_[id] = entry;
  index(entry);
}

void Vocabulary::reindex(std::size_t count) {
  slots_.assign(std::bit_ceil(std::max<std::size_t>(64, 2 * count)), kNoEntry);
  distinct_ = 0;
  for (std::uint32_t entry = 0; entry < ids_.size(); ++entry) index(entry);
}

void Vocabulary::index(std::uint32_t entry) {
  const std::uint64_t hash = hash_bytes(tokens_[entry]);
  std::uint32_t& slot = slots_[slot_for(tokens_[entry], hash)];
  if (slot == kNoEntry) ++distinct_;
  slot = tag(hash) | entry;
}

std::size_t Vocabulary::slot_for(std::string_view token, std::uint64_t hash) const noexcept {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t i = hash & mask;; i = (i + 1) & mask) {
    const std::uint32_t slot = slots_[i];
    if (slot == kNoEntry ||
        ((slot & ~kEntryBits) == tag(hash) && tokens_[slot & kEntryBits] == token)) {
      return i;
    }
  }
}

bool Vocabulary::is_one_to_one() const noexcept {
  const auto unused_ids = static_cast<std::size_t>(std::ranges::count(entry_of_id_, kNoEntry));
  return distinct_ == ids_.size() && entry_of_id_.size() - unused_ids == ids_.size();
}

Trie Vocabulary::trie() const {
  std::vector<Trie::Entry> entries;
  entries.reserve(ids_.size());
  for_each([&entries](std::string_view token, TokenId id) { entries.push_back({token, id}); });
  return Trie(std::move(entries));
}

void Vocabulary::find_all(std::span<const std::string_view> tokens,
                          std::span<TokenId> ids) const noexcept {
  if (ids_.empty()) {
    std::ranges::fill(ids, kNoToken);
    return;
  }
  // Each loop fetches what the next reads. Until the last, `ids` holds home slots, then entries.
  const auto last_entry = static_cast<std::uint32_t>(ids_.size() - 1);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    ids[i] = static_cast<TokenId>(hash_bytes(tokens[i]) & (slots_.size() - 1));
    __builtin_prefetch(&slots_[ids[i]]);
  }
  for (TokenId& id : ids) id = std::min(slots_[id] & kEntryBits, last_entry);
  for (const std::uint32_t entry : ids) {
    __builtin_prefetch(tokens_[entry].data());
    __builtin_prefetch(&ids_[entry]);
  }
  for (std::size_t i = 0; i < tokens.size(); ++i) ids[i] = find(tokens[i]).value_or(kNoToken);
}

std::optional<TokenId> Vocabulary::find(std::string_view token) const noexcept {
  if (slots_.empty()) return std::nullopt;
  const std::uint32_t slot = slots_[slot_for(token, hash_bytes(token))];
  if (slot == kNoEntry) return std::nullopt;
  return ids_[slot & kEntryBits];
}

}  // namespace tokserve::tokenizers
