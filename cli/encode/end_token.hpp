#pragma once

#include <optional>

#include "cli/encode/encode_flags.hpp"
#include "tokenizers/batch/end_token.hpp"

namespace tokserve::cli {

// Nothing without --append-eos. Throws SettingsError if the model has no such token.
[[nodiscard]] std::optional<tokenizers::EndToken> choose_end_token(
    const EncodeFlags& flags, const tokenizers::Tokenizer& tokenizer, bool add_special_tokens);

}  // namespace tokserve::cli
