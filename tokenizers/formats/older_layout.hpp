#pragma once

#include <string_view>

#include "tokenizers/formats/model_files.hpp"

namespace tokserve {

// Makes `files.tokenizer` from the older layout in `found`, as transformers would, and rewrites the
// config files to go with it. Throws LoadError, naming `source`.
void convert_older_layout(const FoundFiles& found, std::string_view source, ModelFiles& files);

// Throws a LoadError that gives the reason, and the command that makes a tokenizer.json.
[[noreturn]] void refuse_older_layout(std::string_view source, std::string_view reason);

}  // namespace tokserve
