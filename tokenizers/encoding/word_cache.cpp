#include "tokenizers/encoding/word_cache.hpp"

#include "tokenizers/encoding/word_table.hpp"

namespace tokserve::tokenizers {

WordCache::WordCache(std::size_t max_bytes) : max_bytes_(max_bytes) {}
WordCache::WordCache(WordCache&&) noexcept = default;
WordCache& WordCache::operator=(WordCache&&) noexcept = default;
WordCache::~WordCache() = default;

void WordCache::set_max_bytes(std::size_t max_bytes) noexcept {
  max_bytes_ = max_bytes;
  share_limit();
}

void WordCache::release() noexcept {
  for (WordTable* table : {ids_.get(), with_offsets_.get()}) {
    if (table != nullptr) table->release();
  }
}

std::size_t WordCache::allocated_bytes() const noexcept {
  return (ids_ ? ids_->allocated_bytes() : 0) +
         (with_offsets_ ? with_offsets_->allocated_bytes() : 0);
}

WordCache::Counts WordCache::counts() const noexcept {
  Counts total;
  for (const WordTable* table : {ids_.get(), with_offsets_.get()}) {
    if (table == nullptr) continue;
    total.lookups += table->counts().lookups;
    total.misses += table->counts().misses;
  }
  return total;
}

WordTable& WordCache::table(bool with_offsets) {
  std::unique_ptr<WordTable>& table = with_offsets ? with_offsets_ : ids_;
  if (!table) {
    table = std::make_unique<WordTable>();
    share_limit();
  }
  return *table;
}

void WordCache::share_limit() noexcept {
  for (WordTable* table : {ids_.get(), with_offsets_.get()}) {
    if (table != nullptr) table->set_max_bytes(ids_ && with_offsets_ ? max_bytes_ / 2 : max_bytes_);
  }
}

}  // namespace tokserve::tokenizers
