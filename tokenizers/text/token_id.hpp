#pragma once

#include <cstdint>

namespace tokserve::tokenizers {

using TokenId = std::uint32_t;

// Ids are packed into 21 bits in places; the largest published vocabularies need 20.
constexpr TokenId kIdLimit = (TokenId{1} << 21U) - 1;
constexpr TokenId kNoToken = kIdLimit;

}  // namespace tokserve::tokenizers
