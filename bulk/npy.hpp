#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tokserve::bulk {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

// Of an array of integers.
struct NpyHeader {
  std::size_t size = 0;
  std::size_t integer_bytes = 1;
  bool is_signed = false;
  std::vector<std::uint64_t> shape;
};

// Reads the start of a file of any version. Throws InputError unless it has little-endian integers
// in the order of C.
[[nodiscard]] NpyHeader parse_npy_header(std::string_view start);

// What comes before the values in a NumPy file of version 1.0, for a `type` such as "<i4" and up
// to three dimensions. Its size is always the same, so it can be rewritten once the shape is known.
[[nodiscard]] std::string npy_header(std::string_view type, std::span<const std::uint64_t> shape);

// "ids" for ids.npy, whose other files are ids.bounds.npy and so on.
[[nodiscard]] std::string npy_stem(const std::string& path);

}  // namespace tokserve::bulk
