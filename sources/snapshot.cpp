#include "sources/snapshot.hpp"

#include <algorithm>
#include <utility>

#include "config/values.hpp"
#include "sources/file_names.hpp"
#include "sources/sha256.hpp"

namespace tokserve::sources {

std::vector<std::string_view> unknown_names(const Snapshot& files) {
  std::vector<std::string_view> names = {tokenizers::ModelFiles::kTokenizerName};
  for (const std::string_view name : tokenizers::ModelFiles::kOptionalNames) names.push_back(name);
  const auto tokenizer = files.find(tokenizers::ModelFiles::kTokenizerName);
  if (tokenizer != files.end() && !tokenizer->second.content) {
    for (const std::string_view name : tokenizers::ModelFiles::kVocabularyNames) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  std::erase_if(names, [&](std::string_view name) { return files.contains(name); });
  return names;
}

bool is_whole(const Snapshot& files) {
  return std::ranges::all_of(unknown_names(files), is_later_addition);
}

bool has_file(const Snapshot& files, std::string_view name) {
  const auto file = files.find(name);
  return file != files.end() && file->second.content;
}

bool have_same_contents(const Snapshot& one, const Snapshot& other) {
  const auto are_all_in = [](const Snapshot& files, const Snapshot& others) {
    return std::ranges::all_of(files, [&others](const auto& entry) {
      const auto& [name, file] = entry;
      return !file.content || (has_file(others, name) && others.at(name).content == file.content);
    });
  };
  return are_all_in(one, other) && are_all_in(other, one);
}

std::vector<std::string_view> names_in_doubt(const Snapshot& files) {
  std::vector<std::string_view> names;
  for (const auto& [name, file] : files) {
    if (file.is_in_doubt) names.emplace_back(name);
  }
  return names;
}

std::string find_damage(std::string_view name, std::string_view content) {
  if (content.starts_with("\xEF\xBB\xBF")) content.remove_prefix(3);
  content = config::trimmed(content);
  const std::string start = config::lower_case(content.substr(0, 16));
  if (start.starts_with("<!doctype html") || start.starts_with("<html")) {
    return "a web page came in its place";
  }
  if (content.starts_with("version https://git-lfs")) {
    return "a Git LFS pointer came in its place";
  }
  if (content.starts_with("\xFF\xFE") || content.starts_with("\xFE\xFF")) {
    return "it is in UTF-16; save it as UTF-8";
  }
  if (name.ends_with(".json") && !(content.starts_with('{') && content.ends_with('}'))) {
    return "what came is not a whole JSON object";
  }
  return {};
}

std::string content_id(const Snapshot& files) {
  std::string listing;
  for (const auto& [name, file] : files) {
    if (file.content) listing.append(sha256_hex(*file.content)).append(name);
  }
  return "sha256-" + sha256_hex(listing);
}

tokenizers::ModelFiles to_model_files(Snapshot files, const std::string& folder) {
  const std::string prefix = folder + "/";
  tokenizers::FoundFiles found;
  for (auto& [name, file] : files) {
    if (file.content) found[name] = {prefix + name, std::move(*file.content)};
  }
  return tokenizers::assemble_model_files(std::move(found), folder);
}

}  // namespace tokserve::sources
