#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "tokenizers/text/author.hpp"
#include "tokenizers/text/labelled_text.hpp"
#include "tokenizers/text/token_id.hpp"

namespace tokserve::tokenizers {

class ControlTokens;
class EndToken;
class History;

enum class Side : std::uint8_t { kLeft, kRight };

struct Truncation {
  enum class Strategy : std::uint8_t { kNone, kLongestFirst, kOnlyFirst, kOnlySecond };

  Strategy strategy = Strategy::kNone;
  std::size_t max_length = 0;  // Of a row, special tokens included.
  Side side = Side::kRight;
  bool keep_overflow = false;  // What is cut off becomes further rows.
  std::size_t stride = 0;      // The tokens that neighbouring rows share, with keep_overflow.
};

struct Padding {
  enum class Strategy : std::uint8_t { kNone, kLongest, kFixed };

  Strategy strategy = Strategy::kNone;
  std::size_t length = 0;       // With kFixed.
  std::size_t multiple_of = 0;  // The padded length is rounded up to it, unless it is 0.
  Side side = Side::kRight;
  TokenId id = 0;
};

enum class OffsetUnit : std::uint8_t { kChar, kByte, kUtf16 };

struct EncodeOptions {
  bool add_special_tokens = true;
  bool split_special_tokens = false;
  std::optional<bool> add_prefix_space;  // Only where Tokenizer::accepts_prefix_space().
  const EndToken* end_token = nullptr;

  // For a batch of chat prompts, which are parts of the text at `prompts`. That has an author for
  // each byte. A control token that someone spells who may not is encoded as ordinary text.
  const ControlTokens* control_tokens = nullptr;
  const char* prompts = nullptr;
  const Author* authors = nullptr;
  // These two are only for such prompts. With the first, each token is labelled or not.
  std::optional<LabelledText> labelled = {};
  History* history = nullptr;  // It holds only ids, so not with `labelled` or tracks().

  // What to compute besides ids. Each costs time.
  bool offsets = false;
  bool word_ids = false;
  bool token_strings = false;
  OffsetUnit offset_unit = OffsetUnit::kChar;

  // Over all rows, padding included.
  std::size_t max_output_tokens = std::numeric_limits<std::size_t>::max();

  // Whether it asks for more than ids.
  [[nodiscard]] bool tracks() const noexcept { return offsets || word_ids || token_strings; }
  [[nodiscard]] const Author* authors_of(std::string_view prompt) const noexcept {
    return authors + (prompt.data() - prompts);
  }
};

}  // namespace tokserve::tokenizers
