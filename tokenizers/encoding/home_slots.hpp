#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tokenizers/encoding/word_table.hpp"
#include "tokenizers/simd/kernel.hpp"
#include "tokenizers/text/aligned_text.hpp"

namespace tokserve {

constexpr std::size_t kMostHomeSlotWords = 2048;

// Copies the entry in each word's home slot to `entries`, and writes to `others` the places of the
// words whose entry that is not. Returns the end of those. `text` is padded as a TextView is.
std::uint16_t* try_home_slots(Kernel kernel, WordTable::Homes homes, const char* text,
                              std::span<const Span> words, WordEntry* entries,
                              std::uint16_t* others) noexcept;

}  // namespace tokserve
