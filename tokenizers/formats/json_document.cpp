#include "tokenizers/formats/json_document.hpp"

#include <nlohmann/json.hpp>
#include <string>

#include "tokenizers/formats/score.hpp"
#include "tokenizers/support/messages.hpp"

namespace tokserve {
namespace {

using nlohmann::json;

constexpr std::size_t kMaxDepth = 128;

// Takes the events inside model.vocab or model.merges.
class TableReader {
 public:
  TableReader(ModelTables& tables, bool is_merges, bool is_object)
      : tables_(tables), is_merges_(is_merges) {
    bool& seen = is_merges ? tables.has_merges : tables.has_vocabulary;
    if (std::exchange(seen, true) || (is_merges && is_object)) fail();
    if (!is_merges) tables.is_scored = !is_object;
  }

  void open(bool is_object) {
    if (is_object || in_pair_ || !(is_merges_ || tables_.is_scored)) fail();
    in_pair_ = true;
    fields_ = 0;
  }
  // Gives whether the table has ended.
  bool close() {
    if (in_pair_ && fields_ != 2) fail();
    ++entries_;
    return !std::exchange(in_pair_, false);
  }

  void key(const std::string& token) { token_ = token; }

  void string(std::string_view text) {
    if (in_pair_ && fields_++ < (is_merges_ ? 2 : 1)) {
      is_merges_ ? tables_.merges.push_back(text)
                 : tables_.vocabulary.add(text, tables_.scores.size());
      return;
    }
    if (!is_merges_ || in_pair_) fail();
    if (text.starts_with("#version")) return;
    const std::size_t space = text.find(' ');
    if (space == std::string_view::npos || space != text.rfind(' ')) fail();
    tables_.merges.push_back(text.substr(0, space));
    tables_.merges.push_back(text.substr(space + 1));
    ++entries_;
  }

  void whole_number(std::uint64_t value) {
    if (is_merges_ || tables_.is_scored) {
      score(static_cast<double>(value));
      return;
    }
    tables_.vocabulary.add(token_, value);
    ++entries_;
  }

  void score(double value) {
    if (is_merges_ || !in_pair_ || fields_++ != 1) fail();
    tables_.scores.push_back(value);
  }

  [[noreturn]] void fail() const {
    const std::string entry = "[" + std::to_string(entries_) + "]";
    if (is_merges_)
      throw LoadError("model.merges" + entry +
                      ": must be two tokens, as a list or with one space between");
    if (tables_.is_scored)
      throw LoadError("model.vocab" + entry + ": must be a piece and its score");
    throw LoadError("model.vocab: the id of " + in_quotes(token_) +
                    " must be a whole number of 0 or more");
  }

 private:
  ModelTables& tables_;
  bool is_merges_;
  bool in_pair_ = false;
  int fields_ = 0;
  std::size_t entries_ = 0;
  std::string token_;
};

// Builds the tree, to a bounded depth, and hands the big tables to a TableReader.
class DocumentReader final : public json::json_sax_t {
 public:
  DocumentReader(json& root, ModelTables* tables, std::size_t size)
      : root_(root), tables_(tables), size_(size) {}

  bool null() override { return scalar(nullptr); }
  bool boolean(bool value) override { return scalar(value); }
  bool binary(binary_t& /*value*/) override { return false; }

  bool number_integer(number_integer_t value) override {
    if (!table_) return scalar(value);
    table_->score(static_cast<double>(value));
    return true;
  }
  bool number_unsigned(number_unsigned_t value) override {
    if (!table_) return scalar(value);
    table_->whole_number(value);
    return true;
  }
  bool number_float(number_float_t value, const string_t& text) override {
    if (!table_) return scalar(value);
    table_->score(parse_score(text));
    return true;
  }
  bool string(string_t& text) override {
    if (!table_) return scalar(text);
    table_->string(text);
    return true;
  }
  bool key(string_t& text) override {
    table_ ? table_->key(text) : key_.swap(text);
    return true;
  }

  bool start_object(std::size_t /*size*/) override { return open(true); }
  bool start_array(std::size_t /*size*/) override { return open(false); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const json::exception& /*error*/) override {
    if (position > size_)
      throw LoadError("it is cut short: the JSON has not ended after " + std::to_string(size_) +
                      " bytes");
    throw LoadError("it is not valid JSON in UTF-8, at byte " + std::to_string(position));
  }

 private:
  json& add(json value) {
    if (open_.empty()) return root_ = std::move(value);
    json& parent = *open_.back();
    return parent.is_object() ? parent[key_] = std::move(value)
                              : parent.emplace_back(std::move(value));
  }

  bool scalar(json value) {
    if (table_) table_->fail();
    add(std::move(value));
    return true;
  }

  bool open(bool is_object) {
    if (table_) {
      table_->open(is_object);
    } else if (in_model_ && open_.size() == 2 && (key_ == "vocab" || key_ == "merges")) {
      table_.emplace(*tables_, key_ == "merges", is_object);
    } else {
      if (open_.size() == kMaxDepth)
        throw LoadError("it nests deeper than " + std::to_string(kMaxDepth) + " levels");
      if (open_.size() == 1) in_model_ = tables_ != nullptr && is_object && key_ == "model";
      open_.push_back(&add(is_object ? json::object() : json::array()));
    }
    return true;
  }

  bool close() {
    if (!table_) {
      open_.pop_back();
    } else if (table_->close()) {
      table_.reset();
    }
    return true;
  }

  json& root_;
  ModelTables* tables_;
  std::size_t size_;
  std::vector<json*> open_;
  std::string key_;
  bool in_model_ = false;
  std::optional<TableReader> table_;
};

void refuse_stand_ins(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw LoadError("it is in UTF-16; save it as UTF-8");
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  if (text.empty()) throw LoadError("it is empty");
  if (text.starts_with('<'))
    throw LoadError("it is an HTML or XML page, not JSON; its download probably failed");
  if (text.starts_with("version https://git-lfs")) {
    throw LoadError("it is a Git LFS pointer, not the file itself; run `git lfs pull`");
  }
  if (!text.starts_with('{')) throw LoadError("it is not a JSON object");
}

}  // namespace

JsonDocument::JsonDocument(std::string_view text, ModelTables* tables)
    : root_(std::make_shared<json>()) {
  refuse_stand_ins(text);
  DocumentReader reader(*root_, tables, text.size());
  json::sax_parse(text.begin(), text.end(), &reader);
}

}  // namespace tokserve
