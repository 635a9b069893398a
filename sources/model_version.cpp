#include "sources/model_version.hpp"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <sstream>
#include <unordered_set>

#include "config/values.hpp"
#include "sources/checksum.hpp"
#include "sources/file_names.hpp"
#include "tokenizers/formats/json_document.hpp"
#include "tokenizers/formats/usual_names.hpp"

namespace tokserve::sources {
namespace {

using TextsByName = std::map<std::string_view, std::string, std::less<>>;

constexpr std::string_view kRankFile = "the rank file";

// A file with one entry to a line, which unlike JSON shows no end of its own.
struct LineTable {
  std::string_view text;
  std::size_t entries = 0;
  std::optional<std::size_t> expected = {};  // What the model's other files call for.
  std::size_t spare = 0;                     // How many of those a whole file may lack.

  [[nodiscard]] bool ends_line() const { return text.ends_with('\n') || text.ends_with('\r'); }
  [[nodiscard]] bool is_short() const { return expected && entries + spare < *expected; }
};

std::optional<std::size_t> declared_vocab_size(const TextsByName& texts) {
  const auto config = texts.find("config.json");
  if (config == texts.end()) return std::nullopt;
  try {
    return tokenizers::JsonDocument(config->second).root()["vocab_size"].whole_number();
  } catch (const LoadError&) {
    return std::nullopt;
  }
}

LineTable measure_lines(const TextsByName& texts, std::string_view name) {
  LineTable table{texts.at(name)};
  const char line_end = table.text.find('\n') != std::string_view::npos ? '\n' : '\r';
  table.entries = std::ranges::count(table.text, line_end) + (table.ends_line() ? 0 : 1);
  table.expected = declared_vocab_size(texts);
  table.spare = table.expected.value_or(0) / 10;  // Models pad their embeddings.
  return table;
}

// A token that is two others joined calls for a merge.
LineTable measure_merges_txt(const TextsByName& texts) {
  LineTable table{texts.at("merges.txt")};
  std::unordered_set<std::string> merged;
  std::istringstream words{std::string(table.text)};
  if (std::string header; table.text.substr(0, 16).find("#version") != std::string_view::npos) {
    std::getline(words, header);
  }
  for (std::string left, right; words >> left >> right;) merged.insert(left + right);

  const tokenizers::JsonDocument document(texts.at("vocab.json"));
  const auto members = document.root().members();
  std::unordered_set<std::string_view> tokens;
  for (const auto& member : members) tokens.insert(member.first);
  const auto is_two_tokens = [&tokens](std::string_view token) {
    for (std::size_t cut = 1; cut < token.size(); ++cut) {
      if (tokens.contains(token.substr(0, cut)) && tokens.contains(token.substr(cut))) return true;
    }
    return false;
  };
  std::size_t lacking = 0;
  for (const auto& member : members) {
    if (merged.contains(member.first)) {
      ++table.entries;
    } else if (is_two_tokens(member.first)) {
      ++lacking;
    }
  }
  table.expected = table.entries + lacking;
  table.spare = *table.expected / 100;
  return table;
}

std::string why_it_looks_cut(const LineTable& now, const LineTable& before,
                             std::string_view other_file) {
  const bool is_cut_in_line = before.ends_line() && !now.ends_line();
  const bool has_shrunk_on_purpose = now.expected && now.expected != before.expected &&
                                     now.entries >= *now.expected && !is_cut_in_line;
  if (before.text.starts_with(now.text) &&
      !config::trimmed(before.text.substr(now.text.size())).empty() && !has_shrunk_on_purpose) {
    return "it is only the start of the version before";
  }
  if (now.is_short() && !before.is_short()) {
    return "it has " + std::to_string(now.entries) + " entries where " + std::string(other_file) +
           " calls for " + std::to_string(*now.expected);
  }
  if (!now.expected && now.entries < before.entries - before.entries / 10) {
    return "it is much shorter than the version before, and no vocab_size says that it should be";
  }
  if (is_cut_in_line && now.entries < now.expected.value_or(before.entries)) {
    return "it is short, and its last line has no end";
  }
  return {};
}

// Empty if the model has no such table.
std::string_view name_of_table(const TextsByName& texts) {
  for (const std::string_view name :
       std::initializer_list<std::string_view>{kRankFile, "vocab.txt", "merges.txt"}) {
    if (texts.contains(name)) return name;
  }
  return {};
}

// A folder with several kinds of files is served from the one with the lowest.
std::size_t precedence_of(std::string_view name) {
  if (name == tokenizers::ModelFiles::kTokenizerName) return 0;
  if (is_vocabulary_name(name)) return 1;
  const auto names = tokenizers::usual_names();
  return 1 + static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
}

}  // namespace

ModelVersion::ModelVersion(const tokenizers::ModelFiles& files) {
  const auto note = [&](std::string_view name) {
    if (const tokenizers::ModelFile* file = files.find(name))
      checksums_[name] = checksum_of(file->content);
  };
  std::ranges::for_each(tokenizers::ModelFiles::kVocabularyNames, note);
  std::ranges::for_each(tokenizers::ModelFiles::kOptionalNames, note);
  if (files.find("vocab.txt") != nullptr || files.find("vocab.json") != nullptr) {
    vocabulary_name_ = files.find("vocab.txt") != nullptr ? "vocab.txt" : "vocab.json";
  } else {
    vocabulary_name_ = tokenizers::usual_name_of(files.tokenizer.name);
    if (vocabulary_name_.empty()) vocabulary_name_ = tokenizers::ModelFiles::kTokenizerName;
    checksums_[vocabulary_name_] = checksum_of(files.tokenizer.content);
    // A rank file that needs no settings is known by its content, and so is whole.
    if (files.rank_file.empty()) return;
    texts_[kRankFile] = files.tokenizer.content;
  }
  for (const std::string_view name : {"vocab.txt", "vocab.json", "merges.txt", "config.json"}) {
    if (const tokenizers::ModelFile* file = files.find(name)) texts_[name] = file->content;
  }
}

std::string ModelVersion::find_cut_file(const ModelVersion& before) const {
  const std::string_view name = name_of_table(texts_);
  if (name.empty() || texts_ == before.texts_) return {};
  const bool is_merges = name == "merges.txt";
  const auto measure = [&](const TextsByName& texts) {
    return is_merges ? measure_merges_txt(texts) : measure_lines(texts, name);
  };
  const bool was_alike = name_of_table(before.texts_) == name;
  const std::string why =
      why_it_looks_cut(measure(texts_), was_alike ? measure(before.texts_) : LineTable{},
                       is_merges ? "vocab.json" : "config.json");
  return why.empty() ? why : std::string(name) + " looks half written: " + why;
}

bool ModelVersion::has_changed(std::string_view name, const ModelVersion& before) const {
  const auto now = checksums_.find(name);
  const auto then = before.checksums_.find(name);
  return now != checksums_.end() && then != before.checksums_.end() && now->second != then->second;
}

bool ModelVersion::is_another_model_than(const ModelVersion& before) const {
  const auto is_new = [&](std::string_view name) { return has_changed(name, before); };
  if (vocabulary_name_ == before.vocabulary_name_) return is_new(vocabulary_name_);
  // Many folders hold several kinds of files, so the next shows when the one in use goes.
  const auto is_kept = [&](const auto& entry) { return checksums_.contains(entry.first); };
  return precedence_of(vocabulary_name_) <= precedence_of(before.vocabulary_name_) ||
         is_new("config.json") || is_new("tokenizer_config.json") ||
         std::ranges::none_of(before.checksums_, is_kept);
}

std::vector<std::string_view> ModelVersion::lost_files(const ModelVersion& before) const {
  if (is_another_model_than(before)) return {};
  // Releases of transformers move special tokens and templates in and out of this file.
  const bool may_have_moved = has_changed("tokenizer_config.json", before);
  std::vector<std::string_view> names;
  for (const auto& [name, checksum] : before.checksums_) {
    const bool can_move =
        name == "special_tokens_map.json" || name == "added_tokens.json" || is_template_name(name);
    if (!checksums_.contains(name) && !(may_have_moved && can_move)) names.push_back(name);
  }
  return names;
}

}  // namespace tokserve::sources
