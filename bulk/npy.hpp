#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace tokserve::bulk {

// What comes before the values in a NumPy file of version 1.0, for a `type` such as "<i4" and up
// to three dimensions. Its size is always the same, so it can be rewritten once the shape is known.
[[nodiscard]] std::string npy_header(std::string_view type, std::span<const std::uint64_t> shape);

// "ids" for ids.npy, whose other files are ids.bounds.npy and so on.
[[nodiscard]] std::string npy_stem(const std::string& path);

}  // namespace tokserve::bulk
