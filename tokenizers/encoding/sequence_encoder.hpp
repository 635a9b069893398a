#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tokenizers/encoding/block_encoder.hpp"

namespace tokserve::tokenizers {

// A block or a row is as much work as this many bytes of text, however small it is.
inline constexpr std::size_t kLeastWork = 24;

// Encodes one sequence, a text or a list of words, block by block.
class SequenceEncoder {
 public:
  static constexpr std::size_t kAll = SIZE_MAX;

  // Its tokens start at `first_token`. It may stop once it has `wanted` of them, counted from the
  // end that truncation on `side` keeps.
  void start(std::span<const std::string_view> texts, bool pre_split, std::size_t first_token,
             std::size_t wanted, Side side) noexcept;
  // Starts in the middle of one text, for another encoder to adopt() the result. The model must
  // have no running score.
  void start_at(std::span<const std::string_view> text, Cut cut) noexcept;
  void set_first_token(std::size_t first_token) noexcept { first_token_ = first_token; }

  // Where a block of about `bytes` ends. A history has a size of its own.
  [[nodiscard]] static Cut block_end(const Pipeline& pipeline, const EncodeOptions& options,
                                     std::string_view text, const Cut& begin, std::size_t bytes);
  // A guess at the sum of what advance() will return, and kLeastWork for each call.
  [[nodiscard]] std::size_t likely_work() const noexcept;

  [[nodiscard]] std::size_t position() const noexcept { return cursor_.cut.position; }
  [[nodiscard]] bool is_done() const noexcept { return text_ == texts_.size(); }
  [[nodiscard]] bool stopped_early() const noexcept { return stopped_early_; }

  // Encodes a block of about `bytes`, and returns how many it took.
  std::size_t advance(const EncodeContext& context, std::size_t bytes);
  // Goes on from where `ahead` stopped, which started where this one is. The tokens from
  // `first_new` on are the ones that it made.
  void adopt(const SequenceEncoder& ahead, Tokens& tokens, std::size_t first_new) noexcept;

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

}  // namespace tokserve::tokenizers
