#pragma once

#include <filesystem>
#include <future>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sources/cached_downloads.hpp"
#include "tokenizers/formats/load_tokenizer.hpp"

namespace tokserve::core {

// The place of one model's tables in a cache folder, which threads and processes may share.
class CompiledCacheEntry {
 public:
  // `hash` will be hash_of_files(files); it is waited for last, since it takes as long as the rest.
  // The files must outlive the entry.
  CompiledCacheEntry(const std::filesystem::path& cache_dir, const tokenizers::ModelFiles& files,
                     std::shared_future<std::string> hash);

  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }

  // Null unless the entry is there, whole, and was made from these files by this format.
  [[nodiscard]] std::shared_ptr<const tokenizers::Tokenizer> restore(
      const tokenizers::LoadOptions& options) const;
  // Replaces the entry at once, and removes those that have long been unused.
  // Throws std::system_error.
  void store(std::string_view tables) const;

 private:
  const tokenizers::ModelFiles& files_;
  std::shared_future<std::string> hash_;
  std::string header_;
  std::filesystem::path path_;
};

// The entries of a cache folder, finished or not. Throws std::system_error.
[[nodiscard]] std::vector<sources::CacheItem> list_compiled(const std::filesystem::path& cache_dir);
// Whether the entry is in this release's format, and its vocabulary's file has one of the
// checksums.
[[nodiscard]] bool is_compiled_from(const std::filesystem::path& entry,
                                    const std::set<std::string>& checksums);

}  // namespace tokserve::core
