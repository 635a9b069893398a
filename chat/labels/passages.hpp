#pragma once

#include <cstddef>

#include "chat/values/prompt.hpp"
#include "chat/values/turn_authors.hpp"

namespace tokserve::chat {

// Text of one message in a prompt that was rendered with Labelling::kByTurns. What lies between two
// passages is a gap, which the template wrote, or made of names, numbers and JSON's punctuation.
struct Passage {
  std::size_t begin;
  std::size_t end;
  tokenizers::Author author;

  [[nodiscard]] bool is_end_of_prompt() const noexcept { return begin == end; }
};

// The first at or after `from`, or else an empty one at the end of the prompt.
[[nodiscard]] inline Passage next_passage(const Prompt& prompt, std::size_t from) noexcept {
  while (from < prompt.authors.size()) {
    const tokenizers::Author author = prompt.authors[from];
    const std::size_t end = from + tokenizers::first_run_size(prompt.authors.subspan(from));
    if (is_speech(author) || is_other_role(author)) return {from, end, author};
    from = end;
  }
  return {from, from, tokenizers::Author::kTemplate};
}

}  // namespace tokserve::chat
