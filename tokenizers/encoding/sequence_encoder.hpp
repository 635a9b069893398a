#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tokenizers/encoding/block_encoder.hpp"

namespace tokserve {

// Encodes one sequence, a text or a list of words, block by block.
class SequenceEncoder {
 public:
  static constexpr std::size_t kAll = SIZE_MAX;

  // Its tokens start at `first_token`. It may stop once it has `wanted` of them, counted from the
  // end that truncation on `side` keeps.
  void start(std::span<const std::string_view> texts, bool pre_split, std::size_t first_token,
             std::size_t wanted, Side side) noexcept;

  [[nodiscard]] bool is_done() const noexcept { return text_ == texts_.size(); }
  [[nodiscard]] bool stopped_early() const noexcept { return stopped_early_; }

  // Encodes a block of about `bytes`, and returns how many it took.
  std::size_t advance(const EncodeContext& context, std::size_t bytes);

 private:
  void begin_at_tail(const EncodeContext& context);
  void finish_text(const EncodeContext& context);

  std::span<const std::string_view> texts_;
  bool pre_split_ = false;
  std::size_t first_token_ = 0;
  std::size_t wanted_ = kAll;
  Side side_ = Side::kRight;

  std::size_t text_ = 0;
  TextCursor cursor_;
  std::size_t tail_bytes_ = 0;  // How much of the text's end is being tried, if not 0.
  bool stopped_early_ = false;
};

}  // namespace tokserve
