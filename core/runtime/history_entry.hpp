#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tokenizers/encoding/history.hpp"
#include "tokenizers/encoding/options.hpp"

namespace tokserve::core {

// Prompts share blocks only if all of this is equal.
struct HistoryScope {
  std::uint64_t load_number = 0;
  std::uint64_t variant_number = 0;
  const tokenizers::ControlTokens* control_tokens = nullptr;  // That variant's. Never followed.
  std::optional<bool> add_prefix_space = {};
  std::string salt = {};

  bool operator==(const HistoryScope&) const = default;
};

// An immutable copy of a block, with what encoding gave for it.
class HistoryEntry {
 public:
  HistoryEntry(HistoryScope scope, const tokenizers::PromptBlock& block,
               std::span<const tokenizers::TokenId> ids, float running_score);

  // Compares every byte, and its author.
  [[nodiscard]] bool is_of(const HistoryScope& scope,
                           const tokenizers::PromptBlock& block) const noexcept;

  [[nodiscard]] std::uint64_t load_number() const noexcept { return scope_.load_number; }
  [[nodiscard]] std::span<const tokenizers::TokenId> ids() const noexcept { return ids_; }
  [[nodiscard]] float running_score() const noexcept { return running_score_; }
  [[nodiscard]] std::size_t allocated_bytes() const noexcept;

 private:
  struct Run {
    std::uint32_t size;
    tokenizers::Author author;
  };

  HistoryScope scope_;
  tokenizers::PromptBlock::Start start_;
  std::string text_;
  std::vector<Run> authors_;
  std::vector<tokenizers::TokenId> ids_;
  float running_score_;
};

}  // namespace tokserve::core
