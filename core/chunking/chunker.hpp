#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/offset.hpp"
#include "core/chunking/chunk_plan.hpp"
#include "core/chunking/fit_search.hpp"
#include "core/chunking/overlap_search.hpp"
#include "core/chunking/text_breaks.hpp"
#include "core/chunking/token_counter.hpp"

namespace tokserve::core {

// Cuts texts into chunks.
//
// Counts do not add up across a join, and can even fall as a text grows. So every chunk has been
// encoded as it stands. For each chunk:
//
// 1. Reach back over the overlap.
// 2. Find the first new piece after any headings: a block that must stay whole, else the next block
//    if that fits, else the next sentence, and so on. The overlap may have to give way to it.
// 3. Add as many pieces of the same kind as fit. Blocks are added only up to the best break.
class Chunker {
 public:
  struct Chunk {
    std::size_t begin = 0;  // In bytes.
    std::size_t end = 0;
    std::size_t count = 0;
  };

  // All must outlive the use. Throws InputError unless the prefix, the special tokens and the
  // overlap leave room for text.
  void start(Model& model, const ChunkPlan& plan, TaskContext& context);

  // The text must outlive the use. `name` is for messages. It may pause.
  void begin_text(std::string_view text, std::string name);
  [[nodiscard]] bool is_text_done() const noexcept { return chunk_.end == text_.size(); }
  // It may pause. Throws InputError.
  [[nodiscard]] Chunk next();

  [[nodiscard]] const Outline& outline() const noexcept { return breaks_.outline(); }
  // The heading above the first new text of the latest chunk.
  [[nodiscard]] std::uint32_t heading() const noexcept;

  // The work so far: the length of all the slices that it has tried.
  [[nodiscard]] std::size_t encoded_bytes() const noexcept {
    return counter_.encoded_bytes() + overlap_.encoded_bytes();
  }
  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    return counter_.allocated_bytes() + overlap_.allocated_bytes() + breaks_.allocated_bytes();
  }

 private:
  // A piece that did not fit. Encoding its rest anew for each chunk would take quadratic time, so
  // that waits until the chunks have taken about half of its excess.
  struct Overlong {
    // A chunk that cuts it ends before this.
    [[nodiscard]] std::size_t limit() const noexcept { return end + (had_overlap ? 1 : 0); }

    std::size_t end = 0;
    std::size_t tokens_to_wait = 0;
    bool had_overlap = false;  // Then it may yet fit, as a piece that the overlap gives way to.
  };

  [[nodiscard]] bool try_whole_text();
  [[nodiscard]] std::size_t skip_headings() const noexcept;
  [[nodiscard]] bool try_whole_block();
  [[nodiscard]] bool try_blank_lines_before(Offset block);
  [[nodiscard]] bool try_comments();
  void find_first_piece();
  void find_piece_after(std::size_t after);
  [[nodiscard]] std::optional<Overlong> try_first_piece(std::size_t after);
  [[nodiscard]] bool is_still_too_long(const Overlong& piece, std::size_t after) const noexcept;
  void shorten_waits(std::size_t tokens) noexcept;
  void take_first_piece(std::size_t end);
  void add_pieces();
  void add_blocks();
  [[nodiscard]] std::size_t reach_best_break(BreakRank rank, std::size_t limit);
  [[nodiscard]] std::optional<std::size_t> break_to_try(BreakRank rank) const noexcept;
  [[nodiscard]] bool may_fill_up(std::size_t end, std::size_t later);

  [[nodiscard]] std::size_t count(std::size_t begin, std::size_t end) {
    return counter_.count(breaks_.slice(begin, end));
  }
  [[nodiscard]] bool fits(std::size_t begin, std::size_t end);
  [[nodiscard]] std::size_t tokens_of_text(std::size_t count) const noexcept;

  const ChunkPlan* plan_ = nullptr;
  TaskContext* context_ = nullptr;
  TokenCounter counter_;
  std::size_t room_ = 0;  // What the prefix and the special tokens leave of max_tokens.

  std::string_view text_;
  std::string name_;
  TextBreaks breaks_;
  std::array<Overlong, kBreakKinds> overlong_{};
  std::size_t recounted_bytes_ = 0;  // Of overlong pieces, in all.
  OverlapSearch overlap_;
  FitSearch end_search_;

  Chunk before_;                   // The new text begins at its end.
  std::size_t overlap_begin_ = 0;  // Unless it gives way.
  std::size_t body_ = 0;           // Where the new text goes on after any headings.
  BreakKind kind_ = BreakKind::kBlock;
  Overlong limit_;
  Chunk chunk_;  // The longest that has fitted so far.
};

}  // namespace tokserve::core
