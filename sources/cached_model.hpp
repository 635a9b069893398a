#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "sources/checksum.hpp"
#include "sources/snapshot.hpp"

namespace tokserve::sources {

// What a model would be loaded from if its source were down.
struct CachedModel {
  std::vector<std::filesystem::path> paths;  // Folders of versions, or a local model's files.
  std::set<std::string> checksums;           // Of its files.

  void add(std::filesystem::path path, const Snapshot& files) {
    paths.push_back(std::move(path));
    for (const auto& [name, file] : files) {
      if (file.content) checksums.insert(checksum_of(*file.content));
    }
  }
};

}  // namespace tokserve::sources
