#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/string_list.hpp"
#include "tokenizers/formats/json_node.hpp"
#include "tokenizers/models/vocabulary.hpp"

namespace tokserve::tokenizers {

// model.vocab and model.merges of a tokenizer.json. As a JSON tree they would take many times the
// size of the file.
struct ModelTables {
  Vocabulary vocabulary;
  bool has_vocabulary = false;
  bool is_scored = false;              // It is a list of pieces and scores, not an object.
  std::vector<double> scores;          // As parse_score() reads them.
  std::vector<double> nearest_scores;  // Rounded correctly.
  bool has_merges = false;
  StringList merges;  // Two strings for each.
};

// A long list at the top of a file. Each element is visited as a root, and then dropped.
struct StreamedList {
  std::string_view key;
  std::function<void(const JsonNode& element)> visit;
};

// A parsed JSON object, which keeps nothing of its text. A BOM is skipped. The constructors throw
// LoadError, which says so if the text is something that often stands in for a model's file.
class JsonDocument {
 public:
  // It takes NaN and Infinity too, as Python writes them into config files.
  explicit JsonDocument(std::string_view text);
  // The two big parts go to `tables` and not into the tree. Spare capacity saves a copy.
  JsonDocument(const std::string& text, ModelTables& tables);
  JsonDocument(const std::string& text, const StreamedList& list);

  [[nodiscard]] JsonNode root() const { return JsonNode(items_.front()); }

 private:
  std::vector<JsonItem> items_;
};

}  // namespace tokserve::tokenizers
