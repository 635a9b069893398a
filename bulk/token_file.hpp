#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "bulk/file_handle.hpp"

// The files of ids that `encode` writes. These throw BulkError, or InputError for what a file
// holds.
namespace tokserve::bulk {

// A file that is read at any place.
class StoredFile {
 public:
  explicit StoredFile(std::string path);

  [[nodiscard]] const std::string& path() const noexcept { return path_; }
  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }

  [[nodiscard]] std::string read_up_to(std::uint64_t offset, std::size_t bytes) const;
  template <typename T>
  void read(std::uint64_t offset, std::span<T> out) const {
    read_bytes(offset, {reinterpret_cast<char*>(out.data()), out.size_bytes()});
  }

 private:
  void read_bytes(std::uint64_t offset, std::span<char> out) const;

  std::string path_;
  FileHandle handle_;
  std::uint64_t size_ = 0;
};

struct IntegerType {
  std::size_t bytes = 4;  // 1, 2, 4 or 8.
  bool is_signed = true;
};

// Rows of little-endian ids that lie one after another.
struct TokenFile {
  std::shared_ptr<const StoredFile> ids;
  std::uint64_t first_byte = 0;
  IntegerType type;
  std::uint64_t tokens = 0;  // The file has so many.
  std::uint64_t rows = 0;
  // Gives where the rows from `first` on start, in tokens; the row after the last starts at the
  // end. The caller must check that they are in order.
  std::function<void(std::uint64_t first, std::span<std::uint64_t> starts)> read_starts;
};

// Each takes the path of the ids, and finds the other files beside it.
[[nodiscard]] TokenFile open_npy(const std::string& path);
[[nodiscard]] TokenFile open_megatron(const std::string& path);
[[nodiscard]] TokenFile open_datatrove(const std::string& path);

// A list of 64-bit numbers in a .npy.
class NpyList {
 public:
  explicit NpyList(const std::string& path);

  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }
  void read(std::uint64_t first, std::span<std::uint64_t> out) const {
    file_.read(first_byte_ + first * sizeof(std::uint64_t), out);
  }

 private:
  StoredFile file_;
  std::uint64_t first_byte_ = 0;
  std::uint64_t size_ = 0;
};

}  // namespace tokserve::bulk
