#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "config/environment.hpp"
#include "core/model.hpp"
#include "tokenizers/formats/model_files.hpp"

// Loading for a program that embeds the engine, and so has no Settings. These throw LoadError.
namespace tokserve::core {

struct LoadRequest {
  std::string source;
  std::string sha256 = {};         // What the hash of its files must be. Or empty.
  std::string chat_template = {};  // As in ModelSettings.
  tokenizers::RankFileSettings rank_file = {};
  std::filesystem::path cache_dir = {};  // If it is empty, the one that the server would use.
  bool compiled_cache = true;
  config::Environment environment = config::Environment::of_this_process();
};

// While it waits for the files it calls `checkpoint`, which may throw to end the download.
[[nodiscard]] std::unique_ptr<Model> load_source(
    const LoadRequest& request, const std::function<void()>& checkpoint = [] {});
// Only gets the files that load_source() would read.
[[nodiscard]] tokenizers::ModelFiles fetch_source(const LoadRequest& request,
                                                  const std::function<void()>& checkpoint);

// Nothing is fetched, and nothing stored.
[[nodiscard]] std::unique_ptr<Model> load_files(tokenizers::ModelFiles files, std::string source,
                                                std::string chat_template = {});

}  // namespace tokserve::core
