#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/string_list.hpp"
#include "base/trie.hpp"
#include "tokenizers/text/token_id.hpp"

namespace tokserve::tokenizers {

// Strings and their ids, both ways. A string or an id that is added again takes its later partner.
class Vocabulary {
 public:
  void reserve(std::size_t count);
  // Throws LoadError if the id is too large.
  void add(std::string_view token, std::uint64_t id);

  [[nodiscard]] std::optional<TokenId> find(std::string_view token) const noexcept;
  // As find() for each, with kNoToken for none. Together they wait less for memory.
  void find_all(std::span<const std::string_view> tokens, std::span<TokenId> ids) const noexcept;
  [[nodiscard]] std::optional<std::string_view> token(TokenId id) const noexcept {
    if (id >= entry_of_id_.size() || entry_of_id_[id] == kNoEntry) return std::nullopt;
    return tokens_[entry_of_id_[id]];
  }

  [[nodiscard]] std::size_t size() const noexcept { return distinct_; }  // Of its strings.
  // Whether no string and no id was added twice.
  [[nodiscard]] bool is_one_to_one() const noexcept;
  [[nodiscard]] TokenId id_limit() const noexcept {
    return static_cast<TokenId>(entry_of_id_.size());
  }

  [[nodiscard]] Trie trie() const;  // From each string to its id.

  // Calls visit(token, id) for all that was added, in that order.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (std::size_t entry = 0; entry < ids_.size(); ++entry) visit(tokens_[entry], ids_[entry]);
  }

  static void tables(auto& self, auto& archive) {
    archive(self.tokens_, self.ids_, self.entry_of_id_, self.slots_, self.distinct_);
  }

 private:
  static constexpr std::uint32_t kNoEntry = UINT32_MAX;

  // The slot that holds the token, or the empty one where it belongs.
  [[nodiscard]] std::size_t slot_for(std::string_view token, std::uint64_t hash) const noexcept;
  void index(std::uint32_t entry);
  void reindex(std::size_t count);

  StringList tokens_;
  std::vector<TokenId> ids_;
  std::vector<std::uint32_t> entry_of_id_;
  std::vector<std::uint32_t> slots_;  // An entry in the low bits, and part of its hash above.
  std::size_t distinct_ = 0;
};

}  // namespace tokserve::tokenizers
