#include "bulk/npy.hpp"

#include <bit>
#include <cstddef>

#include "config/values.hpp"

namespace tokserve::bulk {

static_assert(std::endian::native == std::endian::little, "values are written as they lie");

std::string npy_header(std::string_view type, std::span<const std::uint64_t> shape) {
  constexpr std::size_t kHeaderBytes = 128;
  std::string header = "\x93NUMPY";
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

std::string npy_stem(const std::string& path) {
  return config::lower_case(path).ends_with(".npy") ? path.substr(0, path.size() - 4) : path;
}

}  // namespace tokserve::bulk
