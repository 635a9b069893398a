#pragma once

#include <string>

#include "tokenizers/formats/rank_file_settings.hpp"

namespace tokserve::sources {

// What is to be made of a remote source's files.
struct WantedModel {
  std::string source = {};  // As messages call it.
  std::string folder = {};  // Likewise. It is the same unless the source names one file.
  std::string file = {};    // That file's name in a Snapshot, or empty.
  std::string pin = {};     // Or empty.
  tokenizers::RankFileSettings rank_file = {};
};

}  // namespace tokserve::sources
