#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "tokenizers/simd/kernel.hpp"
#include "tokenizers/tokenizer.hpp"

namespace tokserve {

struct ModelFile {
  std::string name;  // For messages: its path or address.
  std::string content;
};

struct ModelFiles {
  static constexpr std::string_view kTokenizerName = "tokenizer.json";
  static constexpr std::array<std::string_view, 3> kOptionalNames = {
      "tokenizer_config.json", "special_tokens_map.json", "config.json"};

  ModelFile tokenizer;
  std::optional<ModelFile> tokenizer_config;
  std::optional<ModelFile> special_tokens_map;
  std::optional<ModelFile> config;
};

// Reads a folder, or a tokenizer file with the config files that stand beside it.
// Throws LoadError.
[[nodiscard]] ModelFiles read_model_files(const std::filesystem::path& path);

struct LoadOptions {
  Kernel kernel = best_kernel();  // It must be supported.
  // False runs every component just as the file lists it: the twin that tests compare against.
  bool tuned = true;
};

// Throws LoadError.
[[nodiscard]] std::shared_ptr<const Tokenizer> load_tokenizer(const ModelFiles& files,
                                                              const LoadOptions& options = {});

}  // namespace tokserve
