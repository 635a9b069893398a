#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tokenizers/formats/model_files.hpp"
#include "tokenizers/formats/sentencepiece/model_proto.hpp"
#include "tokenizers/formats/vocabulary_files/class_arguments.hpp"

namespace tokserve::tokenizers {

// The class that AutoTokenizer of transformers 5.17 builds from a SentencePiece model, and what it
// builds it with. scripts/make_sentencepiece.py records each one's results for the tests.
struct PieceClass {
  enum class Kind : std::uint8_t {
    kGeneric,
    kLlama,
    kGemma,
    kT5,
    kXlmRoberta,
    kCamembert,
    kAlbert,
    kDebertaV2,
    kXlNet,
    kMBart,
    kMBart50,
    kNllb,
  };

  Kind kind = Kind::kGeneric;
  std::string name;
  std::vector<std::string> appended_pieces;  // Language codes, or T5's extra ids.
  ClassArguments arguments;
};

// Nothing if the model has no tokenizer_config.json, and no config.json that says what it is. It
// goes by the files as they were found. Throws LoadError, which names a class that is not known.
[[nodiscard]] std::optional<PieceClass> read_piece_class(const ModelFiles& files,
                                                         const ModelProto& model);

}  // namespace tokserve::tokenizers
