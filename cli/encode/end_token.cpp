#include "cli/encode/end_token.hpp"

#include <string>

#include "base/messages.hpp"

namespace tokserve::cli {

std::optional<tokenizers::EndToken> choose_end_token(const EncodeFlags& flags,
                                                     const tokenizers::Tokenizer& tokenizer,
                                                     bool add_special_tokens) {
  if (!flags.appends_eos) return std::nullopt;
  const std::optional<std::string> token =
      flags.eos_token ? flags.eos_token : tokenizers::own_end_token(tokenizer);
  if (!token) {
    throw config::SettingsError(
        "the model's files name no eos_token for --append-eos; name a token of its vocabulary with "
        "--eos-token");
  }
  const std::optional<tokenizers::TokenId> id = tokenizer.token_to_id(*token);
  if (!id) {
    throw config::SettingsError("the end token " + in_quotes(*token) +
                                " is not in the model's vocabulary; name one with --eos-token");
  }
  return tokenizers::EndToken(tokenizer, *id, add_special_tokens);
}

}  // namespace tokserve::cli
