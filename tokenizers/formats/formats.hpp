#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "tokenizers/formats/gguf/metadata.hpp"
#include "tokenizers/formats/gguf/reader.hpp"
#include "tokenizers/formats/model_files.hpp"
#include "tokenizers/formats/sentencepiece/reader.hpp"
#include "tokenizers/formats/tekken/tekken.hpp"
#include "tokenizers/formats/tiktoken/rank_file.hpp"
#include "tokenizers/spec.hpp"

// The file formats of a tokenizer. A new one is a reader, its row here, and a line in
// CMakeLists.txt. It is then found in every kind of source, cached, pinned and reloaded.
namespace tokserve::tokenizers {

// Its functions throw LoadError.
struct TokenizerFormat {
  // What to look for in a folder, in the order of the rows and then of these. Names with a *,
  // which stands for any text, come after all the others.
  std::array<std::string_view, 6> usual_names = {};
  // It goes by the content of `files.tokenizer`, never by its name, is quick, and does not throw.
  // The last row that recognizes the files reads them.
  bool (*recognizes)(const ModelFiles& files) = nullptr;
  // Says what the files mean, and nothing of how to do it quickly. An error names the file and the
  // place in it.
  TokenizerSpec (*read)(const ModelFiles& files) = nullptr;

  // If not, the config files and templates beside the file are neither read nor hashed.
  bool takes_config_files = true;
  // Whether it reads ModelFiles::rank_file. With another format those settings are refused.
  bool takes_rank_file_settings = false;
  // Optional. Sets, rewrites or resets the optional members of `files`, to give the model the
  // config and the chat template that its own file implies. It also runs before a load from the
  // compiled cache, so it should be quick.
  void (*configure)(ModelFiles& files) = nullptr;
  // Optional, for a file of which only the head is read; `recognizes` must then do with its first
  // 64 bytes. Returns the size of the head if `start` holds all of it, and else a size beyond
  // that of `start` which the head has at least. It throws for a size past its own limit.
  std::size_t (*head_size)(std::string_view start) = nullptr;
};

[[nodiscard]] TokenizerSpec read_tokenizer_json(const ModelFiles& files);
[[nodiscard]] TokenizerSpec read_vocabulary_files(const ModelFiles& files);

inline constexpr std::array kFormats = {
    // It takes what no other format does, and says what is wrong with it.
    TokenizerFormat{.usual_names = {ModelFiles::kTokenizerName},
                    .recognizes = [](const ModelFiles&) { return true; },
                    .read = read_tokenizer_json},
    TokenizerFormat{.usual_names = {"tekken.json"},
                    .recognizes = is_tekken,
                    .read = read_tekken,
                    .configure = keep_config_of_ranks},
    TokenizerFormat{.usual_names = {"tokenizer.model", "spiece.model", "sentencepiece.bpe.model",
                                    "spm.model", "sentencepiece.model", "*.model"},
                    .recognizes = is_sentencepiece,
                    .read = read_sentencepiece,
                    .configure = configure_sentencepiece},
    TokenizerFormat{.usual_names = {"tiktoken.model", "original/tokenizer.model", "*.tiktoken"},
                    .recognizes = is_rank_file,
                    .read = read_rank_file,
                    .takes_rank_file_settings = true,
                    .configure = keep_config_of_ranks},
    TokenizerFormat{.usual_names = {"*.gguf"},
                    .recognizes = is_gguf_file,
                    .read = read_gguf,
                    .takes_config_files = false,
                    .configure = configure_gguf,
                    .head_size = gguf::metadata_length},
    TokenizerFormat{
        .recognizes = [](const ModelFiles& files) { return files.class_arguments != nullptr; },
        .read = read_vocabulary_files},
};

[[nodiscard]] inline const TokenizerFormat& format_of(const ModelFiles& files) {
  const TokenizerFormat* chosen = &kFormats.front();
  for (const TokenizerFormat& format : kFormats) {
    if (format.recognizes(files)) chosen = &format;
  }
  return *chosen;
}

}  // namespace tokserve::tokenizers
