#include "tokenizers/formats/json_document.hpp"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "base/messages.hpp"
#include "tokenizers/formats/json_faults.hpp"
#include "tokenizers/formats/python_json.hpp"
#include "tokenizers/formats/score.hpp"

namespace tokserve::tokenizers {
namespace {

namespace ondemand = simdjson::ondemand;

[[noreturn]] void refuse_merge(const ModelTables& tables) {
  throw LoadError("model.merges[" + std::to_string(tables.merges.size() / 2) +
                  "]: must be two tokens, as a list or with one space between");
}

void add_spaced_merge(std::string_view text, ModelTables& tables) {
  if (text.starts_with("#version")) return;
  const std::size_t space = text.find(' ');
  if (space == std::string_view::npos || text.find(' ', space + 1) != std::string_view::npos) {
    refuse_merge(tables);
  }
  tables.merges.push_back(text.substr(0, space));
  tables.merges.push_back(text.substr(space + 1));
}

void read_merges(ondemand::value list, ModelTables& tables) {
  ondemand::array merges;
  if (std::exchange(tables.has_merges, true) || list.get(merges) != simdjson::SUCCESS) {
    refuse_merge(tables);
  }
  for (ondemand::value merge : merges) {
    if (merge.type() == ondemand::json_type::string) {
      add_spaced_merge(merge.get_string(), tables);
      continue;
    }
    if (merge.type() != ondemand::json_type::array) refuse_merge(tables);
    std::array<std::string_view, 2> pair;
    std::size_t count = 0;
    for (ondemand::value token : merge.get_array()) {
      if (count == 2 || token.get(pair[count]) != simdjson::SUCCESS) refuse_merge(tables);
      ++count;
    }
    if (count != 2) refuse_merge(tables);
    for (const std::string_view token : pair) tables.merges.push_back(token);
  }
}

void read_token_ids(ondemand::object tokens, Vocabulary& vocabulary) {
  vocabulary.reserve(tokens.count_fields());
  for (ondemand::field field : tokens) {
    const std::string_view token = field.unescaped_key();
    std::uint64_t id = 0;
    if (field.value().get(id) != simdjson::SUCCESS) {
      throw LoadError("model.vocab: the id of " + in_quotes(token) +
                      " must be a whole number of 0 or more");
    }
    vocabulary.add(token, id);
  }
}

bool read_scored_piece(ondemand::value entry, ModelTables& tables) {
  if (entry.type() != ondemand::json_type::array) return false;
  std::string_view piece;
  std::string_view score;
  double nearest = 0;
  std::size_t count = 0;
  for (ondemand::value field : entry.get_array()) {
    score = field.raw_json_token();
    const auto error = count++ == 0 ? field.get(piece) : field.get(nearest);
    if (error != simdjson::SUCCESS) return false;
  }
  if (count != 2) return false;
  tables.vocabulary.add(piece, tables.scores.size());
  tables.nearest_scores.push_back(nearest);
  tables.scores.push_back(parse_score(score.substr(0, score.find_last_of("0123456789") + 1)));
  return true;
}

void read_vocabulary(ondemand::value vocabulary, ModelTables& tables) {
  if (std::exchange(tables.has_vocabulary, true)) throw LoadError("model.vocab: is there twice");
  tables.is_scored = vocabulary.type() == ondemand::json_type::array;
  if (!tables.is_scored) {
    read_token_ids(vocabulary.get_object(), tables.vocabulary);
    return;
  }
  ondemand::array entries = vocabulary.get_array();
  tables.vocabulary.reserve(entries.count_elements());
  for (ondemand::value entry : entries) {
    if (read_scored_piece(entry, tables)) continue;
    throw LoadError("model.vocab[" + std::to_string(tables.scores.size()) +
                    "]: must be a piece and its score");
  }
}

class DocumentReader {
 public:
  // The text is followed by simdjson's padding. `tables` and `list` may be null.
  DocumentReader(std::string_view text, ModelTables* tables, const StreamedList* list)
      : text_size_(text.size()),
        tables_(tables),
        list_(list),
        document_(parser_.iterate(text, text.size() + simdjson::SIMDJSON_PADDING)) {}

  std::vector<JsonItem> read() {
    items_.reserve(std::min(text_size_ / 12, kItemsReserved));
    items_.emplace_back().kind = JsonItem::Kind::kObject;
    read_members(document_.get_object(), 1);
    if (document_.current_location().error() != simdjson::OUT_OF_BOUNDS) {
      throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
    }
    items_.front().extent = static_cast<std::uint32_t>(items_.size());
    return std::move(items_);
  }

 private:
  // Enough for ten thousand added tokens. Memory that is only reserved costs nothing.
  static constexpr std::size_t kItemsReserved = 100'000;

  // These two read into the last item.
  void read_members(ondemand::object object, std::size_t depth) {
    const std::size_t self = items_.size() - 1;
    const bool is_model = tables_ != nullptr && depth == 2 && items_[self].key == "model";
    for (ondemand::field field : object) {
      const std::string_view key = field.unescaped_key();
      if (is_model && (key == "vocab" || key == "merges") && !field.value().is_scalar()) {
        (key == "vocab" ? read_vocabulary : read_merges)(field.value(), *tables_);
      } else if (list_ != nullptr && depth == 1 && key == list_->key &&
                 field.value().type() == ondemand::json_type::array) {
        stream(field.value().get_array());
      } else {
        add(self, key, field.value(), depth);
      }
    }
  }

  void read_value(ondemand::value value, std::size_t depth) {
    const std::size_t self = items_.size() - 1;
    JsonItem& item = items_.back();
    switch (value.type().value()) {
      case ondemand::json_type::object:
        item.kind = JsonItem::Kind::kObject;
        read_members(value.get_object(), depth);
        break;
      case ondemand::json_type::array:
        item.kind = JsonItem::Kind::kList;
        for (const ondemand::value element : value.get_array()) add(self, "", element, depth);
        break;
      case ondemand::json_type::string:
        item.kind = JsonItem::Kind::kString;
        item.text = value.get_string().value();
        break;
      case ondemand::json_type::number: {
        const bool is_whole = value.get(item.whole) == simdjson::SUCCESS;
        item.kind = is_whole ? JsonItem::Kind::kWhole : JsonItem::Kind::kNumber;
        item.number = is_whole ? static_cast<double>(item.whole) : value.get_double().value();
        break;
      }
      case ondemand::json_type::boolean:
        item.kind = JsonItem::Kind::kBoolean;
        item.whole = value.get_bool().value() ? 1 : 0;
        break;
      case ondemand::json_type::null:
        if (!value.is_null()) throw simdjson::simdjson_error(simdjson::N_ATOM_ERROR);
    }
  }

  void stream(ondemand::array elements) {
    const std::size_t self = items_.size();
    for (std::size_t index = 0; const ondemand::value element : elements) {
      add(self, "", element, 2);
      try {
        list_->visit(JsonNode(items_[self]));
      } catch (const LoadError& error) {
        throw LoadError(std::string(list_->key) + "[" + std::to_string(index) +
                        "]: " + error.what());
      }
      items_.resize(self);
      ++index;
    }
  }

  void add(std::size_t parent, std::string_view key, ondemand::value value, std::size_t depth) {
    if (depth >= kMostJsonFileDepth && !value.is_scalar()) {
      throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
    }
    const std::size_t self = items_.size();
    items_.emplace_back().key = key;
    read_value(value, depth + 1);
    items_[self].past_parent = static_cast<std::uint32_t>(self - parent);
    items_[self].extent = static_cast<std::uint32_t>(items_.size() - self);
  }

  std::size_t text_size_;
  ModelTables* tables_;
  const StreamedList* list_;
  ondemand::parser parser_;
  ondemand::document document_;
  std::vector<JsonItem> items_;
};

std::vector<JsonItem> read_document(std::string_view text, std::size_t spare_bytes,
                                    ModelTables* tables, const StreamedList* list = nullptr) {
  refuse_stand_ins(text);
  std::string_view json = text.substr(text.find('{'));
  std::string padded;
  if (spare_bytes < simdjson::SIMDJSON_PADDING) {
    padded.reserve(json.size() + simdjson::SIMDJSON_PADDING);
    json = padded.append(json);
  }
  try {
    return DocumentReader(json, tables, list).read();
  } catch (const simdjson::simdjson_error& error) {
    refuse_invalid_json(text);
    throw LoadError(std::string("it cannot be read as JSON: ") + error.what());
  } catch (const LoadError&) {
    refuse_invalid_json(text);  // A file that is cut short looks like one with a bad entry.
    throw;
  }
}

}  // namespace

JsonDocument::JsonDocument(std::string_view text) {
  try {
    items_ = read_document(text, 0, nullptr);
  } catch (const LoadError&) {
    items_ = read_document(as_strict_json(std::string(text)), 0, nullptr);
  }
}

JsonDocument::JsonDocument(const std::string& text, ModelTables& tables)
    : items_(read_document(text, text.capacity() - text.size(), &tables)) {}

JsonDocument::JsonDocument(const std::string& text, const StreamedList& list)
    : items_(read_document(text, text.capacity() - text.size(), nullptr, &list)) {}

}  // namespace tokserve::tokenizers
