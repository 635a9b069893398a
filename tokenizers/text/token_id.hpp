#pragma once

#include <cstdint>

namespace tokserve {

using TokenId = std::uint32_t;

}  // namespace tokserve
