#include "bulk/npy.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstddef>
#include <cstring>

#include "base/errors.hpp"
#include "config/values.hpp"

namespace tokserve::bulk {
namespace {

[[noreturn]] void refuse_npy_header() { throw InputError("its header is damaged or cut short"); }

// The rest of the header's dictionary, from the value of the key on.
std::string_view from_value_of(std::string_view dictionary, const std::string& key) {
  const std::size_t at = dictionary.find('\'' + key + "':");
  if (at == std::string_view::npos) refuse_npy_header();
  return config::trimmed(dictionary.substr(at + key.size() + 3));
}

std::vector<std::uint64_t> parse_shape(std::string_view text) {
  const std::size_t close = text.find(')');
  if (!text.starts_with('(') || close == std::string_view::npos) refuse_npy_header();
  std::vector<std::uint64_t> shape;
  for (text = config::trimmed(text.substr(1, close - 1)); !text.empty();) {
    const std::size_t comma = std::min(text.find(','), text.size());
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + comma, shape.emplace_back());
    if (error != std::errc() || end != text.data() + comma) refuse_npy_header();
    text = config::trimmed(text.substr(std::min(comma + 1, text.size())));
  }
  return shape;
}

}  // namespace

static_assert(std::endian::native == std::endian::little, "values are written as they lie");

std::string npy_header(std::string_view type, std::span<const std::uint64_t> shape) {
  constexpr std::size_t kHeaderBytes = 128;
  std::string header(kNpyMagic);
  header += {'\1', '\0'};
  header += {static_cast<char>(kHeaderBytes - header.size() - 2), '\0'};
  header.append("{'descr': '").append(type).append("', 'fortran_order': False, 'shape': (");
  for (const std::uint64_t& size : shape) {
    header.append(&size == shape.data() ? "" : ", ").append(std::to_string(size));
  }
  header += shape.size() == 1 ? ",), }" : "), }";
  header.resize(kHeaderBytes - 1, ' ');
  return header + '\n';
}

NpyHeader parse_npy_header(std::string_view start) {
  if (!start.starts_with(kNpyMagic)) throw InputError("it is not a NumPy array");
  constexpr std::size_t kLengthAt = 8;
  if (start.size() < kLengthAt + sizeof(std::uint32_t)) refuse_npy_header();
  const std::size_t length_bytes = start[kNpyMagic.size()] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &start[kLengthAt], length_bytes);
  NpyHeader header;
  header.size = kLengthAt + length_bytes + length;
  if (header.size > start.size()) refuse_npy_header();
  const std::string_view dictionary = start.substr(kLengthAt + length_bytes, length);

  const std::string_view type = from_value_of(dictionary, "descr").substr(0, 5);
  constexpr std::string_view kTypes = "'|i1' '|u1' '<i2' '<u2' '<i4' '<u4' '<i8' '<u8'";
  if (const std::size_t at = kTypes.find(type);
      type.size() < 5 || at > kTypes.size() || at % 6 != 0) {
    throw InputError("it does not hold little-endian integers");
  }
  header.is_signed = type[2] == 'i';
  header.integer_bytes = static_cast<std::size_t>(type[3] - '0');
  header.shape = parse_shape(from_value_of(dictionary, "shape"));
  if (!from_value_of(dictionary, "fortran_order").starts_with("False")) {
    throw InputError("its rows do not lie one after another, as with order=\"C\"");
  }
  return header;
}

std::string npy_stem(const std::string& path) {
  return config::lower_case(path).ends_with(".npy") ? path.substr(0, path.size() - 4) : path;
}

}  // namespace tokserve::bulk
