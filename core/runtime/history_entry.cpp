#include "core/runtime/history_entry.hpp"

#include <cstring>
#include <utility>

namespace tokserve::core {

using tokenizers::Author;

HistoryEntry::HistoryEntry(HistoryScope scope, const tokenizers::PromptBlock& block,
                           std::span<const tokenizers::TokenId> ids, float running_score)
    : scope_(std::move(scope)),
      start_(block.start),
      text_(block.text),
      ids_(ids.begin(), ids.end()),
      running_score_(running_score) {
  for (std::span<const Author> rest = block.authors; !rest.empty();) {
    const std::size_t size = first_run_size(rest);
    authors_.push_back({static_cast<std::uint32_t>(size), rest[0]});
    rest = rest.subspan(size);
  }
}

bool HistoryEntry::is_of(const HistoryScope& scope,
                         const tokenizers::PromptBlock& block) const noexcept {
  if (scope_ != scope || start_ != block.start || text_ != block.text) return false;
  const Author* next = block.authors.data();
  for (const auto [size, author] : authors_) {
    // Each is the same as the one after it.
    if (*next != author || std::memcmp(next, next + 1, size - 1) != 0) return false;
    next += size;
  }
  return true;
}

std::size_t HistoryEntry::allocated_bytes() const noexcept {
  return sizeof(HistoryEntry) + scope_.salt.capacity() + text_.capacity() +
         authors_.capacity() * sizeof(Run) + ids_.capacity() * sizeof(tokenizers::TokenId);
}

}  // namespace tokserve::core
