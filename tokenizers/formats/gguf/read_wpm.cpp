#include <cstdint>
#include <utility>

#include "base/errors.hpp"
#include "tokenizers/formats/gguf/models.hpp"

namespace tokserve::tokenizers::gguf {

TokenizerSpec read_wpm(const Metadata& metadata, const Settings& settings, TokenList tokens) {
  if (!settings.unknown) throw LoadError("it has no tokenizer.ggml.unknown_token_id");
  spec::WordPiece model;
  model.unknown = tokens.text(*settings.unknown);
  model.vocabulary = std::move(tokens.vocabulary);
  model.starting_prefix = "▁";
  model.continuing_prefix = "";
  model.max_word_characters = SIZE_MAX;

  spec::LlamaCppBertNormalizer normalizer;
  normalizer.lowercase = metadata.boolean("tokenizer.ggml.normalizer.lowercase").value_or(true);
  normalizer.strip_accents =
      metadata.boolean("tokenizer.ggml.normalizer.strip_accents").value_or(normalizer.lowercase);
  spec::Components components;
  components.normalizers.steps = {normalizer};
  components.pre_tokenizers.steps = {spec::LlamaCppBertPreTokenizer{}};
  return {std::move(model), std::move(components)};
}

}  // namespace tokserve::tokenizers::gguf
