#include "sources/cached_downloads.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "sources/file_names.hpp"
#include "sources/hub_cache.hpp"
#include "sources/snapshot_cache.hpp"

namespace tokserve::sources {
namespace {

namespace fs = std::filesystem;

bool is_spelled_with(std::string_view text, std::string_view prefix, std::string_view digits) {
  return text.size() > prefix.size() && text.starts_with(prefix) &&
         text.find_first_not_of(digits, prefix.size()) == std::string_view::npos;
}

bool is_hex_after(std::string_view prefix, std::string_view text) {
  return is_spelled_with(text, prefix, "0123456789abcdef");
}

bool is_there(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

// Returns the files at or below `part`, or nothing if there is a link, which we never make.
std::optional<std::vector<fs::path>> add_part(CacheItem& item, const fs::path& part) {
  std::vector<fs::path> files;
  for (std::vector<fs::path> left = {part}; !left.empty();) {
    const fs::path path = std::move(left.back());
    left.pop_back();
    const fs::file_status status = fs::symlink_status(path);
    if (!fs::exists(status)) continue;
    if (!fs::is_directory(status) && !fs::is_regular_file(status)) return std::nullopt;
    item.last_used = std::max(item.last_used, fs::last_write_time(path));
    for (fs::path& entry : real_entries(path)) left.push_back(std::move(entry));
    if (fs::is_directory(status)) continue;
    item.bytes += fs::file_size(path);
    files.push_back(path);
  }
  item.parts.push_back(part);
  return files;
}

// Since the first release, each file that we store has a checksum.
bool is_our_file(const SnapshotCache& cache, const std::string& id, const fs::path& file,
                 bool is_shared) {
  const std::string name = file.lexically_relative(cache.path_of(id));
  if (is_there(cache.path_of(id, "checksums") / name)) return true;
  return !is_shared && (name == tokenizers::ModelFiles::kTokenizerName || is_optional_name(name) ||
                        is_vocabulary_name(name));
}

std::optional<CacheItem> read_version(const fs::path& snapshot, bool is_shared) {
  const SnapshotCache cache(snapshot.parent_path().parent_path());
  const std::string id = snapshot.filename();
  if (!is_commit(id) && !is_hex_after("sha256-", id)) return std::nullopt;
  CacheItem item{snapshot};
  // The refs go first, so that none ever leads to a part of a version.
  for (const fs::path& ref : real_entries(cache.folder() / "refs")) {
    if (cache.resolve(ref.filename()) == id && !add_part(item, ref)) return std::nullopt;
  }
  const auto files = add_part(item, snapshot);
  const auto is_ours = [&](const fs::path& file) {
    return is_our_file(cache, id, file, is_shared);
  };
  if (!files || !std::ranges::all_of(*files, is_ours)) return std::nullopt;
  for (const char* kind : {"checksums", "etags", ".no_exist"}) {
    if (!add_part(item, cache.folder() / kind / id)) return std::nullopt;
  }
  return item;
}

void list_model_folder(const fs::path& folder, bool is_shared, std::vector<CacheItem>& items) {
  const std::vector<fs::path> entries = real_entries(folder);
  // huggingface_hub keeps its files in blobs, and its refs are those beside ours.
  const auto is_foreign = [](const fs::path& entry) {
    return entry.filename() == "blobs" || fs::is_symlink(entry);
  };
  if (entries.empty() || std::ranges::any_of(entries, is_foreign)) return;  // A link has none.

  // A download under way may be adding to any version.
  fs::file_time_type last_download = fs::file_time_type::min();
  for (const fs::path& entry : entries) {
    if (!is_spelled_with(entry.filename().native(), SnapshotCache::kStagingPrefix, "0123456789")) {
      continue;
    }
    if (CacheItem item{entry}; add_part(item, entry)) {
      last_download = std::max(last_download, item.last_used);
      items.push_back(std::move(item));
    }
  }
  for (const fs::path& snapshot : real_entries(folder / "snapshots")) {
    if (std::optional<CacheItem> item = read_version(snapshot, is_shared)) {
      item->last_used = std::max(item->last_used, last_download);
      items.push_back(std::move(*item));
    }
  }
}

}  // namespace

std::vector<fs::path> real_entries(const fs::path& folder) {
  if (!fs::is_directory(fs::symlink_status(folder))) return {};
  std::vector<fs::path> entries{fs::directory_iterator(folder), fs::directory_iterator()};
  std::ranges::sort(entries);
  return entries;
}

std::vector<CacheItem> list_downloads(const fs::path& cache_dir) {
  std::vector<CacheItem> items;
  const auto list = [&items](const fs::path& folder, bool is_shared) {
    try {
      list_model_folder(folder, is_shared, items);
    } catch (const fs::filesystem_error& error) {
      // A file that vanishes under our eyes was a download's, so the folder is in use.
      if (error.code() != std::errc::no_such_file_or_directory) throw;
    }
  };
  const bool is_hub_shared = is_there(cache_dir / "hub" / ".locks");  // huggingface_hub's.
  for (const fs::path& folder : real_entries(cache_dir / "hub")) {
    if (folder.filename().native().starts_with("models--")) list(folder, is_hub_shared);
  }
  for (const char* scheme : {"gs", "http", "https", "s3"}) {
    for (const fs::path& folder : real_entries(cache_dir / scheme)) {
      if (is_hex_after("", folder.filename().native())) list(folder, /*is_shared=*/false);
    }
  }
  list(cache_dir / "tiktoken", /*is_shared=*/false);
  return items;
}

void remove_item(const CacheItem& item, const fs::path& cache_dir) {
  for (const fs::path& part : item.parts) fs::remove_all(part);
  for (const fs::path& part : item.parts) {
    std::error_code not_empty;
    for (fs::path folder = part.lexically_relative(cache_dir).parent_path();
         !folder.empty() && fs::remove(cache_dir / folder, not_empty);) {
      folder = folder.parent_path();
    }
  }
}

}  // namespace tokserve::sources
