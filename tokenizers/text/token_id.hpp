#pragma once

#include <cstdint>

namespace tokserve::tokenizers {

using TokenId = std::uint32_t;

}  // namespace tokserve::tokenizers
