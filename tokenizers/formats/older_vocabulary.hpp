#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

#include "tokenizers/formats/model_files.hpp"

// The tables of the older layouts, as parts of a tokenizer.json. A BOM and any line ends will do.
// These throw LoadError, which names the file.
namespace tokserve {

struct OlderVocabulary {
  std::unordered_map<std::string, std::uint64_t> ids;
  std::string json;  // An object.
};

[[nodiscard]] OlderVocabulary read_vocab_txt(const ModelFile& file);
[[nodiscard]] OlderVocabulary read_vocab_json(const ModelFile& file);
// A list of pairs.
[[nodiscard]] std::string read_merges_txt(const ModelFile& file);

// The text must be valid UTF-8.
[[nodiscard]] std::string as_json_string(std::string_view text);

}  // namespace tokserve
