#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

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

  // The rest is for a DecodeStream, in which more tokens may follow.
  struct Unsettled {
    std::string held;           // What it has left out of its input.
    bool is_last_open = false;  // The last token of its output may still grow.
  };
  // As decode, but only what no later token can change. A step does without it if what it makes of
  // a token depends on nothing but that, the one before, and whether it is the first.
  std::function<Unsettled(const StringList& tokens, StringList& out)> decode_so_far = nullptr;
  // How much of a token that may still grow it can take already. Without it, the token waits.
  std::function<std::size_t(std::string_view token)> settled_bytes = nullptr;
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
// `literal` is the pattern's text, unless it is a regex.
[[nodiscard]] Decoder replace(std::shared_ptr<const Pattern> pattern,
                              std::optional<std::string> literal, std::string replacement);
[[nodiscard]] Decoder strip(std::string character, std::size_t from_start, std::size_t from_end);

}  // namespace decoders
}  // namespace tokserve::tokenizers
