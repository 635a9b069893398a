#pragma once

#include "base/string_list.hpp"
#include "tokenizers/formats/model_files.hpp"
#include "tokenizers/models/vocabulary.hpp"

// A BOM and any line ends will do. These throw LoadError, which names the file.
namespace tokserve::tokenizers {

[[nodiscard]] Vocabulary read_vocab_txt(const ModelFile& file);
[[nodiscard]] Vocabulary read_vocab_json(const ModelFile& file);
// Two tokens for each merge.
[[nodiscard]] StringList read_merges_txt(const ModelFile& file);

}  // namespace tokserve::tokenizers
