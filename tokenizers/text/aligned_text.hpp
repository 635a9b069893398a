#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/buffer.hpp"
#include "base/errors.hpp"
#include "base/utf8.hpp"

namespace tokserve::tokenizers {

// Where a byte came from: the position in the block of any byte of the original character.
using Origin = std::uint32_t;
// Marks an origin that is the empty place before that character.
constexpr Origin kEmptyOrigin = Origin{1} << 31U;

// A half-open range of bytes.
struct Span {
  std::uint32_t begin;
  std::uint32_t end;

  [[nodiscard]] static Span of(std::size_t begin, std::size_t end) noexcept {
    return {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
  }
  [[nodiscard]] std::uint32_t size() const noexcept { return end - begin; }
  friend bool operator==(Span, Span) = default;
};

// Text on its way through the pipeline. It points into a TextBuffer, so kPadding bytes past its
// end can always be read; they may hold anything.
struct TextView {
  static constexpr std::size_t kPadding = 64;

  std::string_view bytes;
  const Origin* origins = nullptr;  // One for each byte. Without them, they count up from `base`.
  Origin base = 0;                  // Where the text began before it was normalized.

  [[nodiscard]] std::size_t size() const noexcept { return bytes.size(); }
  [[nodiscard]] Origin origin(std::size_t i) const noexcept {
    return origins != nullptr ? origins[i] : base + static_cast<Origin>(i);
  }
  [[nodiscard]] TextView slice(Span span) const noexcept {
    const std::string_view part(bytes.data() + span.begin, span.size());
    if (origins != nullptr) return {part, origins + span.begin, base};
    return {part, nullptr, base + span.begin};
  }
};

// Where a stage writes its text. Origins are written only if they are tracked.
class TextBuffer {
 public:
  void reset(bool tracks_origins, Origin base = 0) noexcept {
    bytes_.clear();
    origins_.clear();
    tracks_origins_ = tracks_origins;
    base_ = base;
  }

  [[nodiscard]] bool tracks_origins() const noexcept { return tracks_origins_; }
  [[nodiscard]] std::size_t size() const noexcept { return bytes_.size(); }

  // Appends from[begin, end) as it is.
  void copy(const TextView& from, std::size_t begin, std::size_t end) {
    bytes_.append({from.bytes.data() + begin, end - begin});
    if (tracks_origins_) copy_origins(from, begin, end - begin);
  }
  void append(std::string_view text, Origin origin) {
    bytes_.append(text);
    if (tracks_origins_) write_origins(text.size(), FourOrigins{} + origin, 0);
  }
  void append(char32_t code, Origin origin) {
    char* out = bytes_.room(utf8::kMaxBytes);
    const std::uint32_t size = utf8::encode(code, out);
    bytes_.set_end(out + size);
    if (!tracks_origins_) return;
    std::fill_n(origins_.room(utf8::kMaxBytes), utf8::kMaxBytes, origin);
    origins_.set_end(origins_.end() + size);
  }

  // For mapping byte for byte: write at room(), then keep the bytes that stand for
  // from[begin, begin + size). If that is all of `from`, nothing else may be written: origins that
  // only count up are then left out.
  [[nodiscard]] char* room(std::size_t size) { return bytes_.room(size + TextView::kPadding); }
  void keep(const TextView& from, std::size_t begin, std::size_t size) {
    if (size == from.size() && from.origins == nullptr) reset(false, from.base);
    keep_among_others(from, begin, size);
  }
  // The same where more may be written.
  void keep_among_others(const TextView& from, std::size_t begin, std::size_t size) {
    bytes_.set_end(bytes_.end() + size);
    if (tracks_origins_) copy_origins(from, begin, size);
  }

  // Keeps bytes at room() that all have one origin.
  void keep_as(std::size_t size, Origin origin) {
    bytes_.set_end(bytes_.end() + size);
    if (tracks_origins_) write_origins(size, FourOrigins{} + origin, 0);
  }

  void set_origin_of_last(std::size_t bytes, Origin origin) noexcept {
    if (tracks_origins_) std::fill_n(origins_.end() - bytes, bytes, origin);
  }

  void shorten_to(std::size_t size) {
    bytes_.resize(size);
    if (tracks_origins_) origins_.resize(size);
  }

  // Valid until the next change.
  [[nodiscard]] TextView view() {
    if (bytes_.size() >= kEmptyOrigin) throw InputError("a text is too long once normalized");
    bytes_.room(TextView::kPadding);
    return {{bytes_.data(), bytes_.size()}, tracks_origins_ ? origins_.data() : nullptr, base_};
  }

  // Holds a copy of `text`, whose origins are its own positions.
  TextView hold(std::string_view text) {
    reset(false);
    bytes_.room(text.size() + TextView::kPadding);
    bytes_.append(text);
    return view();
  }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    return bytes_.allocated_bytes() + origins_.allocated_bytes();
  }

 private:
  using FourOrigins [[gnu::vector_size(4 * sizeof(Origin))]] = Origin;

  // By hand, since GCC 12 makes no vector code of std::iota or std::fill_n at -O2.
  void write_origins(std::size_t size, FourOrigins four, Origin step) {
    Origin* const out = origins_.room(size + 4);
    for (std::size_t i = 0; i < size; i += 4, four += step)
      std::memcpy(out + i, &four, sizeof four);
    origins_.set_end(out + size);
  }

  void copy_origins(const TextView& from, std::size_t begin, std::size_t size) {
    if (from.origins != nullptr) {
      origins_.append({from.origins + begin, size});
    } else {
      write_origins(size, FourOrigins{0, 1, 2, 3} + from.origin(begin), 4);
    }
  }

  Buffer<char> bytes_;
  Buffer<Origin> origins_;
  bool tracks_origins_ = false;
  Origin base_ = 0;
};

// Two buffers that a chain of stages writes in turn, each reading what the one before wrote.
class TextBufferPair {
 public:
  // The buffer that the latest commit() did not use, emptied.
  TextBuffer& spare(bool tracks_origins, Origin base) noexcept {
    buffers_[spare_].reset(tracks_origins, base);
    return buffers_[spare_];
  }
  [[nodiscard]] TextView commit() {
    spare_ = 1 - spare_;
    return buffers_[1 - spare_].view();
  }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    return buffers_[0].allocated_bytes() + buffers_[1].allocated_bytes();
  }

 private:
  std::array<TextBuffer, 2> buffers_;
  std::size_t spare_ = 0;
};

}  // namespace tokserve::tokenizers
