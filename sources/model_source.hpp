#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "config/environment.hpp"
#include "sources/download_limits.hpp"
#include "sources/progress_line.hpp"
#include "tokenizers/formats/model_files.hpp"

namespace tokserve::sources {

// A download failed for a reason that may pass (no network, a 5xx), and no copy is cached.
class SourceUnreachable : public LoadError {
 public:
  using LoadError::LoadError;
};

struct FetchedModel {
  tokenizers::ModelFiles files;
  std::string source;    // The path, the hub name, or the address without its secrets.
  std::string revision;  // The hub's commit or the revision asked for, or OpenAI's encoding.
  std::vector<std::string> warnings;  // Such as that the hub is down and this is a cached copy.
};

struct CachedModel;

struct FetchOptions {
  std::filesystem::path cache_dir;
  config::Environment environment =
      config::Environment::of_this_process();  // For HF_TOKEN and its kin.
  // An outage, or a cache that cannot be written, is then an error and not a warning.
  bool must_fill_cache = false;
  DownloadLimits limits = {};
  std::ostream* progress = terminal_for_progress();  // Or null.
};

// Gets the files of models. Threads may share one, and then share its connections and credentials.
// It keeps both for as long as it lives, so make one for each round of loading.
// Processes may share a cache folder.
class ModelFetcher {
 public:
  explicit ModelFetcher(FetchOptions options);  // Costs nothing until a source is remote.
  ~ModelFetcher();

  // Blocks while it downloads. Throws LoadError, or its subclass SourceUnreachable.
  // Files that fail a `pin` are returned like any others, but do not replace a cached copy.
  // Those that it is too old to cover are left out, with a warning.
  [[nodiscard]] FetchedModel fetch(std::string_view source, std::string_view pin = {},
                                   const tokenizers::RankFileSettings& rank_file = {});

  // Adds what this machine has of the model to `found`. It asks no source, and changes nothing.
  // Throws LoadError.
  void find_cached(std::string_view source, const tokenizers::RankFileSettings& rank_file,
                   CachedModel& found);

  // Ends the downloads under way and all later ones: their fetch() throws DownloadCancelled.
  void cancel() noexcept;

 private:
  struct Shared;
  std::unique_ptr<Shared> shared_;
};

}  // namespace tokserve::sources
