#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string_view>

#include "base/buffer.hpp"
#include "chat/values/arena.hpp"
#include "chat/values/authorship.hpp"
#include "chat/values/prompt.hpp"
#include "chat/values/template_error.hpp"
#include "chat/values/turn_authors.hpp"
#include "chat/values/value.hpp"

namespace tokserve::chat {

struct RenderLimits {
  // A step is a node of the template, an element visited, or some bytes scanned or copied.
  std::size_t steps = 100'000'000;
  std::size_t text_bytes = std::size_t{128} << 20U;   // Of the output, and of any one string.
  std::size_t value_bytes = std::size_t{512} << 20U;  // Of all that a render computes.
};

// The memory and the allowances of one render at a time. What exceeds one throws TemplateError.
class Runtime {
 public:
  // Counts towards the depth of the call stack while it lasts.
  class DepthGuard {
   public:
    explicit DepthGuard(Runtime& runtime, std::size_t levels = kLevelsOfAValue)
        : depth_(runtime.depth_), levels_(levels) {
      if (depth_ + levels > kMaxLevels) fail("calls or values nest too deeply");
      depth_ += levels;
    }
    DepthGuard(const DepthGuard&) = delete;
    DepthGuard& operator=(const DepthGuard&) = delete;
    ~DepthGuard() { depth_ -= levels_; }

   private:
    static constexpr std::size_t kMaxLevels = 4096;
    static constexpr std::size_t kLevelsOfAValue = 4;

    std::size_t& depth_;
    std::size_t levels_;
  };

  Runtime() = default;
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  // Ends the values and the text of the render before.
  void reset(const RenderLimits& limits, MemoryGuard guard = {});
  // From now until reset(), `pause` is called whenever about so many more steps have been spent.
  void take_turns(std::size_t steps_per_turn, std::function<void()> pause);
  // It holds until reset(), and must be set before anything is written.
  void set_labelling(Labelling labelling) noexcept { labelling_ = labelling; }
  [[nodiscard]] Labelling labelling() const noexcept { return labelling_; }
  [[nodiscard]] Arena& arena() noexcept { return arena_; }
  [[nodiscard]] Authorship& authorship() noexcept { return authorship_; }
  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    return arena_.allocated_bytes() + text_.allocated_bytes() + authors_.allocated_bytes() +
           authorship_.allocated_bytes();
  }

  void spend(std::size_t steps = 1) {
    if (steps > steps_left_) [[unlikely]] {
      start_turn(steps);
    }
    steps_left_ -= steps;
  }
  // For bytes that are copied or compared in bulk, and for those that are looked at one by one.
  void spend_on_copying(std::size_t bytes) { spend(1 + bytes / 32); }
  void spend_on_scanning(std::size_t bytes) { spend(1 + bytes / 4); }

  // The output is also a stack on which strings are built: mark(), write(), and then take().
  [[nodiscard]] Prompt written_since(std::size_t mark) const noexcept {
    const std::size_t size = text_.size() - mark;
    return {{text_.data() + mark, size}, {authors_.data() + mark, size}};
  }
  [[nodiscard]] std::size_t mark() const noexcept { return text_.size(); }
  // The text keeps its authors.
  void write(std::string_view text) {
    if (!text.empty()) authorship_.copy(text, append(text));
  }
  // For text that is made here, from a number or from another text.
  void write(std::string_view text, tokenizers::Author author) {
    if (!text.empty()) tokenizers::fill_authors(append(text), text.size(), author);
  }
  void write(char c, tokenizers::Author author = tokenizers::Author::kRequest) {
    *append({&c, 1}) = author;
  }
  void write_repeated(std::string_view text, std::size_t count);
  [[nodiscard]] Value take(std::size_t mark);
  void drop(std::size_t mark) { text_.resize(mark); }
  // Says that the model generates what has been written since the mark.
  void flag_as_generated(std::size_t mark);
  // Of all the output.
  [[nodiscard]] std::span<tokenizers::Author> authors() noexcept {
    return {authors_.data(), text_.size()};
  }

  // Two strings, lists or tuples joined. Adding to the same one over and over takes linear time.
  [[nodiscard]] Value concatenate(Value head, Value tail);

 private:
  // Memory in the arena that is yet to be filled.
  struct Room {
    char* begin = nullptr;
    tokenizers::Author* authors = nullptr;  // Null after a list.
    std::size_t bytes = 0;

    // Returns the first so many bytes, and keeps the rest.
    Room split_off(std::size_t count) noexcept {
      const Room first{begin, authors, count};
      *this = {begin + count, authors != nullptr ? authors + count : nullptr, bytes - count};
      return first;
    }
  };

  [[gnu::cold]] void start_turn(std::size_t least_steps);
  // Returns where the text's authors go.
  [[nodiscard]] tokenizers::Author* append(std::string_view text) {
    spend_on_copying(text.size());
    const std::size_t size = text_.size();
    if (size + text.size() > text_room_) [[unlikely]] {
      grow_text(text.size());
    }
    std::memcpy(text_.end(), text.data(), text.size());
    text_.set_end(text_.end() + text.size());
    return authors_.data() + size;
  }
  void grow_text(std::size_t more_bytes);
  void check_text_size(std::size_t bytes) const;
  [[nodiscard]] Room room_for_string(std::size_t bytes);
  // Of two lists' bytes, or of two strings. `make_room(bytes)` gives a Room for that kind.
  [[nodiscard]] const void* join(std::string_view head, std::string_view tail, auto make_room);
  void fill(Room& room, std::string_view bytes) noexcept;

  RenderLimits limits_;
  MemoryGuard guard_;
  Labelling labelling_ = Labelling::kNone;
  Arena arena_;
  Authorship authorship_;
  Room string_room_;               // For the next strings.
  std::size_t authors_bytes_ = 0;  // How much of the arena holds authors.
  Buffer<char> text_;
  Buffer<tokenizers::Author>
      authors_;                 // Of the text. It has the same room, and its size is not kept.
  std::size_t text_room_ = 0;   // Allocated, and within the limit.
  std::size_t steps_left_ = 0;  // In this turn.
  std::size_t later_steps_ = 0;
  std::size_t steps_per_turn_ = 0;
  std::function<void()> pause_;
  std::size_t depth_ = 0;
  // Spare room after long strings and lists, which may grow into it: shorter views stay as they
  // are.
  std::array<Room, 8> slack_{};
  std::size_t next_slack_ = 0;
};

}  // namespace tokserve::chat
