#pragma once

#include <cstdint>
#include <optional>

#include "tokenizers/formats/gguf/metadata.hpp"
#include "tokenizers/formats/gguf/pre_tokenizers.hpp"
#include "tokenizers/text/token_id.hpp"

namespace tokserve::tokenizers::gguf {

// By llama.cpp's names: SentencePiece's BPE, BPE by a list of merges, WordPiece and Unigram.
enum class VocabularyType : std::uint8_t { kSpm, kBpe, kWpm, kUgm };

// The file's switches and the ids of its roles, with llama.cpp's defaults for those that it lacks.
struct Settings {
  VocabularyType type = VocabularyType::kSpm;
  PreTokenizerType pre_tokenizer;  // Only of BPE.

  std::optional<TokenId> bos;
  std::optional<TokenId> eos;
  std::optional<TokenId> unknown;
  std::optional<TokenId> separator;
  std::optional<TokenId> padding;
  std::optional<TokenId> mask;

  bool adds_bos = false;
  bool adds_eos = false;
  bool adds_separator = false;  // Between the texts of a pair.
  bool adds_space_prefix = false;
  bool prefixes_only_start = false;  // And not the text after each added token.
  bool cleans_spaces = false;
};

// Throws LoadError, also for a type or a pre-tokenizer that is not supported.
[[nodiscard]] Settings read_settings(const Metadata& metadata);

}  // namespace tokserve::tokenizers::gguf
