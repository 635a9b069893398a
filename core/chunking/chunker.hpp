#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include <optional>
#include "core/chunking/break_list.hpp"
#include "core/chunking/chunk_plan.hpp"
#include "core/chunking/fit_search.hpp"
#include "core/chunking/token_counter.hpp"

namespace tokserve::core {

// Cuts texts into chunks.
//
// Counts do not add up across a join, and can even fall as a text grows. So every chunk has been
// encoded as it stands, and it ends where one more piece was too much. For each chunk:
//
// 1. Find the first new piece: the next sentence if that fits alone, else the next line, and so on.
// 2. Reach back over the sentences of the overlap, as far as that piece still fits.
// 3. Add as many pieces of the same kind as fit.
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

  // The text must outlive the use. `name` is for messages.
  void begin_text(std::string_view text, std::string name);
  [[nodiscard]] bool is_text_done() const noexcept { return position_ == text_.size(); }
  // It may pause. Throws InputError.
  [[nodiscard]] Chunk next();

  // The work so far: the length of all the slices that it has tried.
  [[nodiscard]] std::size_t encoded_bytes() const noexcept {
    return counter_.encoded_bytes() + bare_counter_.encoded_bytes();
  }
  [[nodiscard]] std::size_t allocated_bytes() const noexcept;

 private:
  // A piece that did not fit. Encoding its rest anew for each chunk would take quadratic time, so
  // that waits until the chunks have taken about half of its excess.
  struct Overlong {
    std::size_t end = 0;
    std::size_t tokens_to_wait = 0;
  };

  static constexpr std::size_t kKinds = static_cast<std::size_t>(BreakKind::kCodePoint) + 1;

  [[nodiscard]] bool try_whole_text();
  void find_first_piece();
  [[nodiscard]] std::optional<Overlong> try_first_piece();
  [[nodiscard]] bool is_still_too_long(const Overlong& piece) const noexcept;
  void add_overlap();
  void add_pieces();
  void end_chunk() noexcept;
  // As BreakList::nearest(), for the kind in use.
  [[nodiscard]] std::optional<std::size_t> nearest_break(std::size_t low, std::size_t target,
                                                         std::size_t high);

  [[nodiscard]] std::string_view slice(std::size_t begin, std::size_t end) const noexcept {
    return text_.substr(begin, end - begin);
  }
  [[nodiscard]] std::size_t tokens_of_text(std::size_t count) const noexcept;

  const ChunkPlan* plan_ = nullptr;
  TaskContext* context_ = nullptr;
  TokenCounter counter_;
  TokenCounter bare_counter_;  // Without the prefix and special tokens.
  std::size_t room_ = 0;       // What those two leave of max_tokens.

  std::string_view text_;
  std::string name_;
  std::array<BreakList, kKinds> breaks_{
      BreakList(BreakKind::kSentence), BreakList(BreakKind::kLine), BreakList(BreakKind::kFullStop),
      BreakList(BreakKind::kSpace),    BreakList(BreakKind::kWord), BreakList(BreakKind::kGrapheme),
      BreakList(BreakKind::kCodePoint)};
  std::array<Overlong, kKinds> overlong_{};
  std::size_t recounted_bytes_ = 0;  // Of overlong pieces, in all.
  std::size_t position_ = 0;         // Where the chunk before ended.
  std::size_t overlap_limit_ = 0;    // An overlap begins after it.
  FitSearch overlap_search_;
  FitSearch end_search_;

  std::size_t kind_ = 0;
  Overlong limit_;  // The chunk ends before its end.
  Chunk chunk_;     // The longest that has fitted so far.
};

}  // namespace tokserve::core
