#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/buffer.hpp"
#include "bulk/byte_filters.hpp"
#include "bulk/file_handle.hpp"
#include "bulk/input_files.hpp"

// The file must outlive either class. They throw BulkError, InputError for what the file holds,
// and Cancelled once `stop` is requested.
namespace tokserve::bulk {

// A file's bytes as they are stored.
class StoredBytes {
 public:
  StoredBytes(const InputFile& file, std::stop_token stop);

  // Waits for at least one byte, and returns 0 only at the end.
  [[nodiscard]] std::size_t read(std::span<char> out);
  // Whether it is a pipe that has had nothing to give for a moment.
  [[nodiscard]] bool is_stalled() const;

  [[nodiscard]] std::uint64_t position() const noexcept { return position_; }
  void seek(std::uint64_t position) noexcept { position_ = position; }  // Not in a pipe.

 private:
  const InputFile& file_;
  std::stop_token stop_;
  FileHandle opened_;
  int descriptor_;
  std::uint64_t position_ = 0;
};

// A file's text: decompressed, and in UTF-8 if its first bytes or `encoding` name another
// encoding. A byte order mark stays, as that of UTF-8. Nothing checks that UTF-8 is valid.
class TextStream {
 public:
  static constexpr std::size_t kLeastRoom = 16;

  TextStream(const InputFile& file, const std::string& encoding, std::stop_token stop);

  // As StoredBytes has them. `out` must have kLeastRoom bytes.
  [[nodiscard]] std::size_t read(std::span<char> out) { return read_from(kDecoded, out); }
  [[nodiscard]] bool is_stalled() const;

  [[nodiscard]] const std::string& converted_from() const noexcept { return converted_from_; }
  // If it turns out to be Parquet or Arrow, it is only decompressed.
  [[nodiscard]] std::optional<InputFormat> binary_format() const noexcept { return binary_format_; }

  // Whether the text is what is stored, so that the two have the same positions.
  [[nodiscard]] bool is_as_stored() const noexcept;
  void seek(std::uint64_t position) noexcept;  // It must be as stored, and no pipe.
  [[nodiscard]] std::uint64_t stored_position() const noexcept { return stored_.position(); }

 private:
  // Each stage reads from the one before it.
  static constexpr std::size_t kUnpacked = 0;
  static constexpr std::size_t kDecoded = 1;

  struct FilterStage {
    std::unique_ptr<ByteFilter> filter;  // Null passes the bytes on.
    Buffer<char> held;
    std::span<char> unread;  // The end of `held`.
  };

  [[nodiscard]] std::string_view first_bytes(std::size_t level);
  [[nodiscard]] std::size_t read_from(std::size_t level, std::span<char> out);
  [[nodiscard]] std::size_t read_before(std::size_t level, std::span<char> out);
  [[nodiscard]] bool hold_more(std::size_t level, std::size_t bytes);

  StoredBytes stored_;
  std::array<FilterStage, 2> stages_;
  std::string converted_from_;  // An encoding, or empty.
  std::optional<InputFormat> binary_format_;
};

}  // namespace tokserve::bulk
