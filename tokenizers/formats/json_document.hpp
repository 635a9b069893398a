#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "tokenizers/formats/json_node.hpp"
#include "tokenizers/models/vocabulary.hpp"
#include "tokenizers/support/string_list.hpp"

namespace tokserve {

// model.vocab and model.merges of a tokenizer.json. As a JSON tree they would take many times the
// size of the file.
struct ModelTables {
  Vocabulary vocabulary;
  bool has_vocabulary = false;
  bool is_scored = false;  // It is a list of pieces and scores, not an object.
  std::vector<double> scores;
  bool has_merges = false;
  StringList merges;  // Two strings for each.
};

// A parsed JSON object. A BOM is skipped.
class JsonDocument {
 public:
  // With `tables`, those two parts go there and not into the tree. Throws LoadError, which says
  // so if the text is something that often stands in for a model's file.
  explicit JsonDocument(std::string_view text, ModelTables* tables = nullptr);

  [[nodiscard]] JsonNode root() const { return {root_.get(), ""}; }

 private:
  std::shared_ptr<nlohmann::json> root_;
};

}  // namespace tokserve
