#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "base/buffer.hpp"
#include "base/offset.hpp"
#include "tokenizers/kernels/word_entry.hpp"
#include "tokenizers/text/aligned_text.hpp"

namespace tokserve::tokenizers {

// Where tokens go with their word ids, and with the places of their first and last bytes.
struct PlacedOutput {
  Buffer<TokenId>& ids;
  Buffer<Offset>& offsets;
  Buffer<std::uint32_t>& word_ids;
  Origin base;              // It is added to each place.
  std::uint32_t word_id;    // Of the next word,
  std::uint32_t word_step;  // and 0 if the words are parts of one, or else 1.
};

// Writes to a PlacedOutput, whose ends it holds in registers until it is destroyed.
class PlacedWriter {
 public:
  explicit PlacedWriter(PlacedOutput& output)
      : base(output.base), word_id(output.word_id), word_step(output.word_step), output_(output) {
    open(0);
  }
  PlacedWriter(const PlacedWriter&) = delete;
  PlacedWriter& operator=(const PlacedWriter&) = delete;
  ~PlacedWriter() { close(); }

  void make_room(std::size_t tokens) {
    if (at + tokens <= limit_) [[likely]]
      return;
    close();
    open(tokens);
  }

  void add_inline(Span word, const WordEntry& entry) noexcept {
    using Four = WordEntry::Four;
    const auto store = [](void* out, Four four) { std::memcpy(out, &four, sizeof four); };
    const std::size_t count = entry.inline_count();
    const Four values = entry.inline_values();
    const auto position = [&](unsigned shift) {
      return (values >> shift & PlacedToken::kInlineByteMask) + (base + word.begin);
    };
    const Four first = position(PlacedToken::kFirstByteShift);
    const Four last = position(PlacedToken::kLastByteShift);
    store(ids + at, values & kIdLimit);
    store(offsets + at, __builtin_shufflevector(first, last, 0, 4, 1, 5));
    store(offsets + at + 2, __builtin_shufflevector(first, last, 2, 6, 3, 7));
    store(word_ids + at, Four{} + word_id);
    at += count;
    end_word(1);
  }

  void add(Span word, const PlacedToken& token) noexcept {
    ids[at] = token.id;
    offsets[at] = {base + word.begin + token.first_byte, base + word.begin + token.last_byte};
    word_ids[at++] = word_id + token.word;
  }
  void end_word(std::uint32_t pieces) noexcept { word_id += pieces * word_step; }
  void end_spilled_word(std::span<const std::uint32_t> values) noexcept {
    end_word(PlacedToken::of(0, values.back()).word + 1);
  }

  // The next token goes to the place `at` of each.
  TokenId* ids = nullptr;
  Offset* offsets = nullptr;
  std::uint32_t* word_ids = nullptr;
  std::size_t at = 0;
  Origin base;
  std::uint32_t word_id;
  std::uint32_t word_step;

 private:
  template <typename T>
  static std::size_t spare(const Buffer<T>& values) noexcept {
    return values.allocated_bytes() / sizeof(T) - values.size();
  }
  void open(std::size_t tokens) {
    ids = output_.ids.room(tokens);
    offsets = output_.offsets.room(tokens);
    word_ids = output_.word_ids.room(tokens);
    limit_ = std::min({spare(output_.ids), spare(output_.offsets), spare(output_.word_ids)});
  }
  void close() noexcept {
    output_.ids.set_end(output_.ids.end() + at);
    output_.offsets.set_end(output_.offsets.end() + at);
    output_.word_ids.set_end(output_.word_ids.end() + at);
    output_.word_id = word_id;
    at = 0;
  }

  PlacedOutput& output_;
  std::size_t limit_ = 0;
};

}  // namespace tokserve::tokenizers
