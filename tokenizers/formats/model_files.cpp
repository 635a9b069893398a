#include "tokenizers/formats/model_files.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <system_error>
#include <utility>

#include "base/errors.hpp"
#include "tokenizers/formats/formats.hpp"
#include "tokenizers/formats/read_model_file.hpp"
#include "tokenizers/formats/usual_names.hpp"
#include "tokenizers/formats/vocabulary_files/assemble.hpp"

namespace tokserve::tokenizers {
namespace {

namespace fs = std::filesystem;

bool is_present(const fs::path& path) {
  // A link that leads nowhere is a file that should be there.
  std::error_code ignored;
  return fs::symlink_status(path, ignored).type() != fs::file_type::not_found;
}

void read_those_present(const fs::path& folder, std::span<const std::string_view> names,
                        FoundFiles& found) {
  for (const std::string_view name : names) {
    if (is_present(folder / name)) found.emplace(name, read_model_file(folder / name));
  }
}

std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  for (const std::string_view name : usual_names()) {
    if (!is_pattern(name) && is_present(folder / name)) names.emplace_back(name);
  }
  if (!names.empty()) return names;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (!entry.is_directory(ignored)) names.push_back(entry.path().filename().string());
  }
  return names;
}

// Of a folder with these files and no tokenizer.json. Empty if its vocabulary files are to be
// read, or it has nothing else. `found` needs only those and the config files.
std::string choose_file(const std::vector<std::string>& names, const FoundFiles& found,
                        std::string_view source) {
  const bool has_table = found.contains("vocab.txt") || found.contains("merges.txt");
  if (has_table && has_class_for_vocabulary_files(found)) return {};
  const std::vector<std::string> best = best_named(names);
  if (best.size() > 1) refuse_several(best, source);
  return best.empty() ? "" : best.front();
}

// As in transformers, the name of one of a model's older files stands for the model.
bool stands_for_its_folder(const fs::path& path) {
  if (!is_present(path)) return false;
  if (std::ranges::count(ModelFiles::kVocabularyNames, path.filename().string()) > 0) return true;
  return (path.extension() == ".model" || path.extension() == ".spm") &&
         is_present(path.parent_path() / ModelFiles::kTokenizerName) &&
         is_present(path.parent_path() / "tokenizer_config.json");
}

ModelFiles read_file_and_its_config(const fs::path& path, const std::string& source,
                                    const RankFileSettings& rank_file) {
  ModelFiles alone{.tokenizer = read_model_file(path)};
  FoundFiles found;
  if (format_of(alone).takes_config_files)
    read_those_present(path.parent_path(), ModelFiles::kOptionalNames, found);
  found.emplace(ModelFiles::kTokenizerName, std::move(alone.tokenizer));
  return assemble_model_files(std::move(found), source, rank_file);
}

bool is_named(const ModelFile& file, std::string_view name) {
  return file.name == name || file.name.ends_with("/" + std::string(name));
}

constexpr std::array kOptionalMembers = {&ModelFiles::tokenizer_config,
                                         &ModelFiles::special_tokens_map,
                                         &ModelFiles::config,
                                         &ModelFiles::sentence_bert_config,
                                         &ModelFiles::chat_template_jinja,
                                         &ModelFiles::chat_template_json,
                                         &ModelFiles::tool_use_template,
                                         &ModelFiles::added_tokens};
static_assert(kOptionalMembers.size() == ModelFiles::kOptionalNames.size());

ModelFiles with_optional_files(const FoundFiles& found) {
  ModelFiles files;
  for (std::size_t i = 0; i < kOptionalMembers.size(); ++i) {
    const auto file = found.find(ModelFiles::kOptionalNames[i]);
    if (file != found.end()) files.*kOptionalMembers[i] = file->second;
  }
  return files;
}

void configure(ModelFiles& files) {
  const TokenizerFormat& format = format_of(files);
  if (!files.rank_file.empty() && !format.takes_rank_file_settings) {
    throw LoadError(files.tokenizer.name +
                    ": it does not start with a token and its rank, so it is no rank file, and "
                    "takes no encoding, pattern or special tokens from the settings");
  }
  if (!format.takes_config_files) {
    for (const auto member : kOptionalMembers) (files.*member).reset();
  }
  if (format.configure == nullptr) return;
  for (const auto member : kOptionalMembers) {
    if (const auto& file = files.*member) files.originals.push_back(*file);
  }
  files.is_configured = true;
  format.configure(files);
}

}  // namespace

std::vector<std::string_view> ModelFiles::contents() const {
  std::vector<std::string_view> all;
  all.reserve(1 + kOptionalMembers.size());
  if (!class_arguments) all.emplace_back(tokenizer.content);
  for (const ModelFile& file : originals) all.emplace_back(file.content);
  if (is_configured) return all;
  for (const auto member : kOptionalMembers) {
    if (const auto& file = this->*member) all.emplace_back(file->content);
  }
  return all;
}

const ModelFile* ModelFiles::find(std::string_view name) const {
  if (name == kTokenizerName) return class_arguments ? nullptr : &tokenizer;
  for (const ModelFile& file : originals) {
    if (is_named(file, name)) return &file;
  }
  if (is_configured) return nullptr;
  for (std::size_t i = 0; i < kOptionalNames.size(); ++i) {
    const auto& file = this->*kOptionalMembers[i];
    if (kOptionalNames[i] == name && file) return &*file;
  }
  return nullptr;
}

void ModelFiles::leave_out(std::string_view name) {
  std::erase_if(originals, [name](const ModelFile& file) { return is_named(file, name); });
  for (std::size_t i = 0; i < kOptionalNames.size(); ++i) {
    if (kOptionalNames[i] == name) (this->*kOptionalMembers[i]).reset();
  }
}

ModelFiles assemble_model_files(FoundFiles found, std::string_view source,
                                const RankFileSettings& rank_file) {
  ModelFiles files = with_optional_files(found);
  files.rank_file = rank_file;
  std::string name(ModelFiles::kTokenizerName);
  if (!found.contains(name)) {
    std::vector<std::string> names;
    for (const auto& entry : found) names.push_back(entry.first);
    name = choose_file(names, found, source);
  }
  if (name.empty()) {
    assemble_vocabulary_files(std::move(found), source, files);
  } else {
    files.tokenizer = std::move(found.at(name));
  }
  configure(files);
  return files;
}

ModelFiles read_model_files(const fs::path& path, const RankFileSettings& rank_file) {
  std::error_code ignored;
  const bool is_folder = fs::is_directory(path, ignored);
  const fs::path folder = is_folder ? path : path.parent_path();
  const std::string source = folder.empty() ? "." : folder.string();
  if (!is_folder && !stands_for_its_folder(path))
    return read_file_and_its_config(path, source, rank_file);
  if (is_present(folder / ModelFiles::kTokenizerName))
    return read_file_and_its_config(folder / ModelFiles::kTokenizerName, source, rank_file);

  FoundFiles found;
  read_those_present(folder, ModelFiles::kVocabularyNames, found);
  read_those_present(folder, ModelFiles::kOptionalNames, found);
  const std::string name = is_folder ? choose_file(names_in(folder), found, source) : "";
  if (!name.empty()) found.emplace(ModelFiles::kTokenizerName, read_model_file(folder / name));
  return assemble_model_files(std::move(found), source, rank_file);
}

}  // namespace tokserve::tokenizers
