#pragma once

#include <string>
#include <vector>

namespace tokserve::tokenizers {

// How SentencePiece normalizes a text, short of spelling its spaces as ▁.
struct PieceRules {
  std::string charsmap = {};  // It may be empty. At each place the longest rule applies.
  std::vector<std::string> symbols = {};  // They come before the map, and stay as they are.
  bool add_dummy_prefix = true;
  bool remove_extra_whitespaces = true;     // At both ends, and each space that follows a space.
  bool treat_whitespace_as_suffix = false;  // The dummy prefix goes to the end.
  bool escape_whitespaces = true;  // Spaces will become ▁, so a ▁ at the end is whitespace too.
};

}  // namespace tokserve::tokenizers
