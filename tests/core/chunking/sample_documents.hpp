#pragma once

#include <cstddef>
#include <random>
#include <string>
#include <vector>

namespace tokserve::core {

// Markdown or code that is built from its parts, so that where they lie is known without a parser.
struct SampleDocument {
  // From the start of its first line to the end of its last, without the line's end.
  struct Block {
    std::size_t begin = 0;
    std::size_t end = 0;
  };
  struct Heading {
    Block block;
    std::size_t level = 0;
    std::string title;
  };

  std::string text;
  std::vector<Block> whole_blocks;  // Fences, tables and list items, or top-level blocks of code.
  std::vector<Block> rows;          // The lines of fences, tables and code.
  std::vector<Heading> headings;
};

[[nodiscard]] SampleDocument random_markdown(std::mt19937& random);
[[nodiscard]] SampleDocument random_code(std::mt19937& random);

}  // namespace tokserve::core
