#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tokenizers/formats/model_files.hpp"

namespace tokserve::sources {

// What is kept of a model's files, to tell their next version from a copy that is not finished.
// Such a copy often makes a tokenizer too, but one that gives other ids.
class ModelVersion {
 public:
  ModelVersion() = default;
  explicit ModelVersion(const tokenizers::ModelFiles& files);

  // Says why its vocab.txt, merges.txt or rank file looks half written, or returns nothing.
  [[nodiscard]] std::string find_cut_file(const ModelVersion& before) const;

  // Whether the vocabulary is new, so that any file may have come or gone with it.
  [[nodiscard]] bool is_another_model_than(const ModelVersion& before) const;

  // The files that have gone, and whose content cannot have moved into another.
  [[nodiscard]] std::vector<std::string_view> lost_files(const ModelVersion& before) const;

  bool operator==(const ModelVersion&) const = default;

 private:
  using ByName = std::map<std::string_view, std::string, std::less<>>;

  [[nodiscard]] bool has_changed(std::string_view name, const ModelVersion& before) const;

  ByName checksums_;
  std::string_view vocabulary_name_;  // The usual name of the file that holds it.
  ByName texts_;                      // If that is a table of lines: the tables, and config.json.
};

}  // namespace tokserve::sources
