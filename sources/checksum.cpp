#include "sources/checksum.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tokserve::sources {

std::string checksum_of(std::string_view bytes) {
  return std::to_string(XXH3_64bits(bytes.data(), bytes.size()));
}

}  // namespace tokserve::sources
