#pragma once

#include <cstdint>
#include <string_view>

#include "base/errors.hpp"
#include "tokenizers/formats/model_files.hpp"

namespace tokserve::tokenizers {

// Without a tokenizer.json, the pipeline is written in the code of a class of transformers. These
// are the classes whose result scripts/make_vocabulary_files.py records for the tests.
enum class KnownClass : std::uint8_t { kBert, kDistilBert, kMpNet, kGpt2, kRoberta };

[[nodiscard]] inline bool is_word_piece(KnownClass kind) noexcept {
  return kind != KnownClass::kGpt2 && kind != KnownClass::kRoberta;
}

// The files may be sound, but only transformers knows what to make of them.
class NeedsConversion : public LoadError {
 public:
  using LoadError::LoadError;
};

// Throws LoadError, naming `source`, if no conversion could make a tokenizer.json of the model.
void check_has_fast_class(const ModelFiles& files, std::string_view source);

// The class that AutoTokenizer picks, from tokenizer_config.json and config.json.
// Throws NeedsConversion, or LoadError for a broken file.
[[nodiscard]] KnownClass choose_known_class(const ModelFiles& files);

}  // namespace tokserve::tokenizers
