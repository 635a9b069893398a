#pragma once

#include <string_view>

#include "tokenizers/formats/model_files.hpp"

// A model without a tokenizer.json has a vocab.txt, or a vocab.json and a merges.txt. All else
// about it lies in the code of a class of transformers, and in the arguments for that class.
namespace tokserve::tokenizers {

// Whether the config files among `found` name such a class. Vocabulary files then beat every
// format but tokenizer.json.
[[nodiscard]] bool has_class_for_vocabulary_files(const FoundFiles& found);

// Chooses the class, and fills in what ModelFiles has for vocabulary files. `files` has the
// optional ones of `found`. Throws LoadError, naming `source`.
void assemble_vocabulary_files(FoundFiles found, std::string_view source, ModelFiles& files);

// Throws a LoadError that gives the reason, and the command that makes a tokenizer.json.
[[noreturn]] void advise_conversion(std::string_view source, std::string_view reason);

}  // namespace tokserve::tokenizers
