#pragma once

#include <cstddef>
#include <iterator>
#include <random>
#include <string>

// The random input of the twin tests.
namespace tokserve::tokenizers {

using Random = std::mt19937;

// It is 1, unless TOKSERVE_TEST_SEED asks for other input. A test captures it for its failures.
[[nodiscard]] unsigned seed();

template <typename List>
const auto& pick(Random& random, const List& list) {
  return list[random() % std::size(list)];
}

// From one to `most_parts` of the parts, joined.
template <typename List>
[[nodiscard]] std::string random_string(Random& random, const List& parts, std::size_t most_parts) {
  std::string text;
  for (std::size_t n = 1 + random() % most_parts; n > 0; --n) text += pick(random, parts);
  return text;
}

// Plain words, mixed with the characters that tokenizers get wrong.
[[nodiscard]] std::string random_text(Random& random, std::size_t most_pieces);

}  // namespace tokserve::tokenizers
