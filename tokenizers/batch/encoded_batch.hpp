#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "base/buffer.hpp"
#include "tokenizers/encoding/options.hpp"
#include "tokenizers/encoding/tokens.hpp"
#include "tokenizers/post_processors/layout.hpp"
#include "tokenizers/tokenizer.hpp"

namespace tokserve::tokenizers {

// A stretch of a row whose tokens are of one kind, type id, sequence and label.
struct Run {
  enum class Kind : std::uint8_t { kText, kSpecial, kPadding };

  Kind kind = Kind::kText;
  bool is_labelled = false;  // The model generates them. Only with EncodeOptions::labelled.
  std::size_t size = 0;      // Never 0.
  std::uint32_t type_id = 0;
  std::optional<std::uint32_t> sequence_id;

  // kText: the tokens are those of EncodedBatch::tokens() from `begin` on. The first has the
  // offset `first_offset` in place of its own, since trimming treats a row's first token apart.
  std::size_t begin = 0;
  Offset first_offset{};

  // kSpecial and kPadding: one token, `size` times, with the offset (0, 0) and no word id.
  TokenId id = 0;
  std::string_view token;
};

// The rows that a batch encodes to. A row points at its tokens, so overflow windows and padding
// take no memory of their own. It refers to its tokenizer, which must outlive it.
class EncodedBatch {
 public:
  struct Window {
    std::uint32_t begin;
    std::uint32_t size;
    Offset first_offset;
  };

  struct Row {
    std::uint32_t sample;  // Its place in the input.
    bool is_pair;
    bool truncated;                 // The sample did not fit in one row.
    std::array<Window, 2> windows;  // Of the first and second sequence.
  };

  [[nodiscard]] Kernel kernel() const noexcept { return tokenizer_->kernel(); }
  [[nodiscard]] const Buffer<Row>& rows() const noexcept { return rows_; }
  [[nodiscard]] const Tokens& tokens() const noexcept { return tokens_; }
  // The string of tokens()[index]. It needs EncodeOptions::token_strings.
  [[nodiscard]] std::string_view token_string(std::size_t index) const;

  // These count special tokens and padding.
  [[nodiscard]] std::size_t length(const Row& row) const noexcept;
  [[nodiscard]] std::size_t total_length() const noexcept { return total_length_; }

  // Whether any of the row's tokens is labelled.
  [[nodiscard]] bool has_label(const Row& row) const noexcept;

  // Calls visit(const Run&) for each run of the row, in order.
  template <typename Visit>
  void for_each_run(const Row& row, Visit&& visit) const {
    for_each_run_between(row, 0, SIZE_MAX, visit);
  }

  // The same, cut to the row's tokens [begin, end).
  template <typename Visit>
  void for_each_run_between(const Row& row, std::size_t begin, std::size_t end,
                            Visit&& visit) const {
    std::size_t start = 0;
    const auto visit_part = [&](Run run) {
      const std::size_t from = std::max(begin, start);
      const std::size_t to = std::min(end, start + run.size);
      const std::size_t skipped = from - start;
      start += run.size;
      if (from >= to) return;
      if (skipped > 0) skip(run, skipped);
      for (std::size_t left = to - from; true; skip(run, run.size)) {
        run.size = left;
        if (!tokens_.labels.empty()) cut_where_label_changes(run);
        visit(std::as_const(run));
        left -= run.size;
        if (left == 0) return;
      }
    };
    const std::size_t padding = length(row) - unpadded_length(row);
    if (padding > 0 && padding_.side == Side::kLeft) visit_part(padding_run(padding));
    for (const Layout::Item& item : layouts_[row.is_pair ? 1 : 0]->items) {
      visit_part(item_run(row, item));
    }
    if (padding > 0 && padding_.side == Side::kRight) visit_part(padding_run(padding));
  }

 private:
  friend class BatchEncoder;
  friend class RowMaker;

  [[nodiscard]] std::size_t unpadded_length(const Row& row) const noexcept;
  [[nodiscard]] Run padding_run(std::size_t size) const noexcept;
  [[nodiscard]] Run item_run(const Row& row, const Layout::Item& item) const noexcept;
  // Moves the run's start to a later one of its tokens. Its size is left to the caller.
  void skip(Run& run, std::size_t count) const noexcept;
  void cut_where_label_changes(Run& run) const noexcept;

  const Tokenizer* tokenizer_ = nullptr;
  std::array<const Layout*, 2> layouts_{};  // For a single sequence and for a pair.
  Tokens tokens_;
  Buffer<Row> rows_;
  Padding padding_;
  std::size_t padded_length_ = 0;
  std::size_t total_length_ = 0;
};

}  // namespace tokserve::tokenizers
