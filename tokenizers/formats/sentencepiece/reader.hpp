#pragma once

#include "tokenizers/formats/model_files.hpp"
#include "tokenizers/spec.hpp"

// A SentencePiece model. Alone it is read as SentencePiece reads it, and with config files that
// name a class as AutoTokenizer does. These are the functions of its TokenizerFormat.
namespace tokserve::tokenizers {

[[nodiscard]] bool is_sentencepiece(const ModelFiles& files);
[[nodiscard]] TokenizerSpec read_sentencepiece(const ModelFiles& files);
void configure_sentencepiece(ModelFiles& files);

}  // namespace tokserve::tokenizers
