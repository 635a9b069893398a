#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "tokenizers/patterns/pattern.hpp"
#include "tokenizers/support/string_list.hpp"

namespace tokserve {

// One step of decoding: it appends to `out` what it makes of the tokens. After the last step
// they are joined. A step is immutable, and its strings are valid UTF-8.
using Decoder = std::function<void(const StringList& tokens, StringList& out)>;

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
}  // namespace tokserve
