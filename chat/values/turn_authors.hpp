#pragma once

#include <cstddef>
#include <cstdint>

#include "tokenizers/text/author.hpp"

// In a render for labels, a byte's author says more than how far it is trusted. Since authors
// follow a string through filters and macros, so does this.
namespace tokserve::chat {

enum class Labelling : std::uint8_t {
  kNone,
  kByTags,   // What `generation` blocks write is flagged, as is what a family's assistant says.
  kByTurns,  // A message's text has the number of the assistant's turns before it.
};

// Of kByTags. No author has it before the render, or after the labels are taken.
inline constexpr std::uint8_t kGeneratedFlag = 1;

// Of kByTurns. A byte has room for the number only modulo this.
inline constexpr std::size_t kTurnCycle = 120;
// The tools and documents, which are no message's.
inline constexpr tokenizers::Author kInstructions{255};

// What the assistant says in a turn. The names and ids of its calls stay kAssistant, since a
// template may repeat them in the tool's turn.
[[nodiscard]] constexpr tokenizers::Author speech_author(std::size_t turns_before) noexcept {
  return static_cast<tokenizers::Author>(1 + turns_before % kTurnCycle);
}

[[nodiscard]] constexpr tokenizers::Author other_role_author(std::size_t turns_before) noexcept {
  constexpr auto kFirst = static_cast<std::size_t>(tokenizers::Author::kRequest) + 1;
  return static_cast<tokenizers::Author>(kFirst + turns_before % kTurnCycle);
}

[[nodiscard]] constexpr bool is_speech(tokenizers::Author author) noexcept {
  return author > tokenizers::Author::kTemplate && author < tokenizers::Author::kAssistant;
}

[[nodiscard]] constexpr bool is_other_role(tokenizers::Author author) noexcept {
  return author > tokenizers::Author::kRequest;
}

// The number that such an author stands for, given that it is at least `least`.
[[nodiscard]] constexpr std::size_t turns_before(tokenizers::Author author,
                                                 std::size_t least) noexcept {
  const tokenizers::Author first = is_speech(author) ? speech_author(0) : other_role_author(0);
  const std::size_t rest = static_cast<std::size_t>(author) - static_cast<std::size_t>(first);
  return least + (rest + kTurnCycle - least % kTurnCycle) % kTurnCycle;
}

}  // namespace tokserve::chat
