#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "base/hash.hpp"

namespace tokserve::tokenizers {

// Who wrote a byte of a chat prompt, from the most trusted to the least. A render for labels also
// uses the values between these, to tell messages apart. Each is trusted as the next name above it,
// and those past kRequest are the text of a role other than the assistant.
enum class Author : std::uint8_t {
  kTemplate = 0,
  kAssistant = 126,  // A string of one of the assistant's messages.
  kRequest = 128,    // Any other string that the request brought.
};

// By hand, since GCC 12 makes no memset() of std::fill_n for an enumeration.
inline void fill_authors(Author* out, std::size_t count, Author author) noexcept {
  std::memset(out, static_cast<int>(author), count);
}

// How many at the start are the same as the first. There must be one.
[[nodiscard]] inline std::size_t first_run_size(std::span<const Author> authors) noexcept {
  const std::uint64_t eight = 0x0101010101010101U * static_cast<std::uint8_t>(authors[0]);
  std::size_t size = 1;
  while (size + sizeof eight <= authors.size() && load_word(&authors[size]) == eight) {
    size += sizeof eight;
  }
  while (size < authors.size() && authors[size] == authors[0]) ++size;
  return size;
}

}  // namespace tokserve::tokenizers
