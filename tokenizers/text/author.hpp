#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace tokserve::tokenizers {

// Who wrote a byte of a chat prompt, from the most trusted to the least.
enum class Author : std::uint8_t {
  kTemplate,
  kAssistant,  // A string of one of the assistant's messages.
  kRequest,    // Any other string that the request brought.
};

// By hand, since GCC 12 makes no memset() of std::fill_n for an enumeration.
inline void fill_authors(Author* out, std::size_t count, Author author) noexcept {
  std::memset(out, static_cast<int>(author), count);
}

}  // namespace tokserve::tokenizers
