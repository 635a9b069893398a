#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "base/string_list.hpp"
#include "tokenizers/patterns/pattern.hpp"

namespace tokserve::tokenizers {

// One step of decoding. It is immutable, and the strings that it is given are valid UTF-8.
struct Decoder {
  // Appends to `out` what it makes of the tokens. After the last step they are joined.
  std::function<void(const StringList& tokens, StringList& out)> decode;

  // Its share of token_piece(), if it has one. What it leaves need not be valid UTF-8.
  std::function<void(std::string& piece)> make_piece = nullptr;
  // An added token is plain text, but for the space markers that some have.
  bool applies_to_added_pieces = false;
  // As the first step, it gets an empty string for each special token that is skipped.
  bool sees_skipped_tokens = false;
};

namespace decoders {

[[nodiscard]] Decoder join_with_spaces();  // What a file without a decoder means.
[[nodiscard]] Decoder fuse();
[[nodiscard]] Decoder byte_level();
[[nodiscard]] Decoder byte_fallback();
[[nodiscard]] Decoder word_piece(std::string prefix, bool cleanup);
[[nodiscard]] Decoder bpe(std::string suffix);
[[nodiscard]] Decoder metaspace(std::string marker, bool has_prefix);
[[nodiscard]] Decoder ctc(std::string pad, std::string word_delimiter, bool cleanup);
[[nodiscard]] Decoder replace(std::shared_ptr<const Pattern> pattern, std::string replacement);
[[nodiscard]] Decoder strip(std::string character, std::size_t from_start, std::size_t from_end);

}  // namespace decoders
}  // namespace tokserve::tokenizers
