#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace tokserve::sources {

// Something in a cache folder that is ours, and can be removed by itself.
struct CacheItem {
  std::filesystem::path path;
  std::vector<std::filesystem::path> parts = {};  // With `path`, in the order to remove them in.
  std::uintmax_t bytes = 0;
  std::filesystem::file_time_type last_used = std::filesystem::file_time_type::min();
};

// The versions of models, and what downloads under way or killed have set aside. It follows no
// link, and leaves out whatever another program may have put there. Throws std::system_error.
[[nodiscard]] std::vector<CacheItem> list_downloads(const std::filesystem::path& cache_dir);

// Also removes the folders below `cache_dir` that this leaves empty. Throws std::system_error.
void remove_item(const CacheItem& item, const std::filesystem::path& cache_dir);

// The entries of a folder, sorted. None if it is a link, or is not there.
[[nodiscard]] std::vector<std::filesystem::path> real_entries(const std::filesystem::path& folder);

}  // namespace tokserve::sources
