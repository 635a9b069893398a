#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tokenizers/added_tokens/added_token.hpp"
#include "tokenizers/formats/config_files.hpp"
#include "tokenizers/model_config.hpp"
#include "tokenizers/spec.hpp"

// Lays the tokens of the config files over those of the tokenizer's own file. What transformers
// 4.57 and 5.17 both do is done. Where they differ, or either does not know the class, the file's
// tokens stay as they are, and only those of added_tokens_decoder join them.
namespace tokserve::tokenizers {

// The file's tokens, and then the new ones.
[[nodiscard]] std::vector<AddedToken> resolve_added_tokens(const ConfigFiles& config,
                                                           const spec::Defaults& defaults,
                                                           const std::vector<AddedToken>& in_file);

// The tokens that have one of kTokenRoles.
[[nodiscard]] std::vector<ModelConfig::NamedToken> resolve_named_tokens(
    const ConfigFiles& config, const spec::Defaults& defaults);

// The special tokens that version 5 alone would show, whether or not the vocabulary has them.
struct SpecialTokensIn5 {
  std::vector<ModelConfig::NamedToken> roles;  // Of kTokenRoles.
  std::vector<std::string> extra;
};
[[nodiscard]] SpecialTokensIn5 special_tokens_in_5(const ConfigFiles& config,
                                                   const spec::Defaults& defaults);

// Whether the config files take a token away, with a null. The second asks for a known class too.
[[nodiscard]] bool declines_role(const ConfigFiles& config, std::size_t role);
[[nodiscard]] bool declines_pad_token(const ConfigFiles& config);

// What else a chat template is given: the tokens of roles that only this model has, such as
// "image_token", and the usual ones that are empty strings.
[[nodiscard]] std::vector<ModelConfig::NamedToken> resolve_own_tokens(const ConfigFiles& config);

}  // namespace tokserve::tokenizers
