#pragma once

#include <array>
#include <string_view>

#include "tokenizers/formats/model_files.hpp"
#include "tokenizers/spec.hpp"

// The file formats of a tokenizer. A new one is a reader, its row here, and a line in
// CMakeLists.txt. It is then found in a folder, has the config files laid over it, and is cached.
namespace tokserve::tokenizers {

// A reader says what the files mean, and nothing of how to do it quickly. It throws LoadError,
// naming the file and the place in it.
[[nodiscard]] TokenizerSpec read_tokenizer_json(const ModelFiles& files);
[[nodiscard]] TokenizerSpec read_vocabulary_files(const ModelFiles& files);

struct TokenizerFormat {
  // What to look for in a folder, where the first row's file wins. Empty if no one file will do.
  std::string_view usual_name;
  // It goes by the content of `files.tokenizer`, never by its name. The last row that recognizes
  // the files reads them.
  bool (*recognizes)(const ModelFiles& files);
  TokenizerSpec (*read)(const ModelFiles& files);
};

inline constexpr std::array kFormats = {
    // It takes what no other format does, and says what is wrong with it.
    TokenizerFormat{ModelFiles::kTokenizerName, [](const ModelFiles&) { return true; },
                    read_tokenizer_json},
    TokenizerFormat{"", [](const ModelFiles& files) { return files.class_arguments != nullptr; },
                    read_vocabulary_files},
};

}  // namespace tokserve::tokenizers
