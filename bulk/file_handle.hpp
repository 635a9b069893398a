#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace tokserve::bulk {

// A run cannot go on. The message is one line, and names the file.
class BulkError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Nobody reads the output any more.
class ClosedPipe : public BulkError {
 public:
  using BulkError::BulkError;
};

// Throws a BulkError for errno, such as "cannot read NAME: Is a directory".
[[noreturn]] void fail_to(std::string_view action, std::string_view name);

// Owns a file descriptor, unless it is negative.
class FileHandle {
 public:
  FileHandle() = default;
  explicit FileHandle(int descriptor) noexcept : descriptor_(descriptor) {}
  FileHandle(FileHandle&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  FileHandle& operator=(FileHandle&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~FileHandle();

  explicit operator bool() const noexcept { return descriptor_ >= 0; }
  [[nodiscard]] int get() const noexcept { return descriptor_; }

  // `name` is for the message. Throws BulkError or ClosedPipe.
  void write_all(std::string_view bytes, std::string_view name) const;
  // Returns how much it has read, which is all of `out` unless the file ends. Throws BulkError.
  [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<char> out,
                                    std::string_view name) const;
  // A network file system may tell of a full disk only now. Throws BulkError.
  void close_written(std::string_view name);

 private:
  int descriptor_ = -1;
};

}  // namespace tokserve::bulk
