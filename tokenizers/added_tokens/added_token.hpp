#pragma once

#include <cstdint>
#include <string>

#include "tokenizers/text/token_id.hpp"

namespace tokserve::tokenizers {

// Which of two added tokens wins where they overlap in a text.
enum class TokenSearch : std::uint8_t {
  kLeftmost,  // And of those the longest.
  // And of one token the leftmost, as in llama.cpp. Tokens then strip only ASCII whitespace, and
  // none is `single_word`.
  kLongestFirst,
};

// A token that is found in the text before the model sees it.
struct AddedToken {
  std::string content;
  bool single_word = false;  // Only where no word character touches it.
  bool lstrip = false;       // It takes in the whitespace before it.
  bool rstrip = false;       // It takes in the whitespace after it.
  bool normalized = false;   // It is looked for in the normalized text.
  bool special = false;
  bool from_config = false;  // These come after the file's, and are numbered past all of them.
  // Its `id` is given, and no business of the model's. Two such tokens may share one, which then
  // decodes as the first.
  bool keeps_id = false;

  // Set by AddedTokens.
  TokenId id = 0;
  std::string spelling;  // The content, normalized if that is how it is looked for.
};

}  // namespace tokserve::tokenizers
