#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "tokenizers/added_tokens/added_tokens.hpp"
#include "tokenizers/decoders/decoder.hpp"
#include "tokenizers/encoding/text_limits.hpp"
#include "tokenizers/encoding/word_parts.hpp"
#include "tokenizers/models/bpe_cuts.hpp"
#include "tokenizers/models/model.hpp"
#include "tokenizers/normalizers/normalizer.hpp"
#include "tokenizers/post_processors/post_processor.hpp"
#include "tokenizers/pre_tokenizers/pre_tokenizer.hpp"

namespace tokserve::tokenizers {

// The stages of a tokenizer, in the order that text passes them. load_tokenizer() fills it in, and
// nothing changes it after that.
struct Pipeline {
  TextLimits text_limits;
  std::unique_ptr<const AddedTokens> added_tokens;
  Normalizers normalizers;
  PreTokenizers block_stages;  // They split a block into the words that the cache is asked for.
  std::optional<BpeCuts> bpe_cuts;      // It makes such words where those stages do not.
  std::optional<WordParts> word_parts;  // It takes the place of those stages.
  PreTokenizers word_stages;  // They and the model run only on words that the cache lacks.
  ModelPtr model;
  const RunningScore* running_score = nullptr;  // The model's. With one there are no word stages.
  PostProcessor post_processor{{}};
  std::vector<Decoder> decoders;

  Kernel kernel = Kernel::kScalar;
  bool accepts_prefix_space = false;  // As Tokenizer::accepts_prefix_space().
  bool looks_at_origins = false;  // Even ids depend on which text came from the first character.
  bool walks_in_blocks = true;    // False in the plain twin, which encodes each text whole.

  // The string that encoding reports for an id.
  [[nodiscard]] std::optional<std::string_view> token(TokenId id) const noexcept {
    if (const auto token = model->vocabulary().token(id)) return token;
    if (const AddedToken* added = added_tokens->find(id)) return added->content;
    return std::nullopt;
  }
};

}  // namespace tokserve::tokenizers
