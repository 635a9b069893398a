#include "sources/snapshot.hpp"

#include <algorithm>
#include <cctype>
#include <span>
#include <utility>

#include "config/values.hpp"
#include "sources/file_names.hpp"
#include "sources/sha256.hpp"
#include "tokenizers/formats/file_head.hpp"
#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/formats.hpp"
#include "tokenizers/formats/usual_names.hpp"
#include "tokenizers/formats/vocabulary_files/assemble.hpp"

namespace tokserve::sources {
namespace {

using tokenizers::ModelFiles;

bool lacks_file(const Snapshot& files, std::string_view name) {
  return files.contains(name) && !has_file(files, name);
}

const tokenizers::TokenizerFormat& format_by_start(std::string_view content) {
  return tokenizers::format_of(
      {.tokenizer = {"", std::string(content.substr(0, tokenizers::kTellingBytes))}});
}

std::vector<std::string_view> listed_names(const Snapshot& files) {
  std::vector<std::string_view> names;
  if (!has_file(files, kListingName)) return names;
  for (std::string_view text = *files.find(kListingName)->second.content; !text.empty();) {
    names.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(names.back().size() + 1, text.size()));
  }
  return names;
}

bool may_be_of_vocabulary_files(const Snapshot& files) {
  if (lacks_file(files, "vocab.txt") && lacks_file(files, "merges.txt")) return false;
  tokenizers::FoundFiles configs;
  for (const char* name : {"config.json", "tokenizer_config.json"}) {
    if (has_file(files, name)) configs[name] = {name, *files.at(name).content};
  }
  return tokenizers::has_class_for_vocabulary_files(configs);
}

void add_names_of_other_formats(const Snapshot& files, std::vector<std::string_view>& names) {
  for (const std::string_view name : ModelFiles::kVocabularyNames) {
    if (!is_optional_name(name)) names.push_back(name);
  }
  if (may_be_of_vocabulary_files(files)) return;
  bool lacks_all = true;
  for (const std::string_view name : tokenizers::usual_names().subspan(1)) {
    if (tokenizers::is_pattern(name)) continue;
    names.push_back(name);
    lacks_all = lacks_all && lacks_file(files, name);
  }
  if (!lacks_all) return;
  names.push_back(kListingName);
  if (const auto listed = listed_names(files); listed.size() == 1) names.push_back(listed.front());
}

}  // namespace

SnapshotFile listing_as_file(const Listing& listing) {
  std::string lines;
  const auto is_control = [](unsigned char letter) { return std::iscntrl(letter) != 0; };
  if (!listing) return {.content = {}, .is_in_doubt = true};
  for (const std::string& name : tokenizers::best_named(*listing)) {
    if (std::ranges::none_of(name, is_control)) lines.append(name).append("\n");
  }
  return lines.empty() ? SnapshotFile{} : SnapshotFile{std::move(lines)};
}

std::vector<std::string_view> unknown_names(const Snapshot& files, std::string_view file) {
  std::vector<std::string_view> names = {file.empty() ? ModelFiles::kTokenizerName : file};
  // Of JSON that is known beforehand, which saves a round trip.
  const bool takes_config_files =
      file.empty() || file.ends_with(".json") ||
      (has_file(files, file) &&
       format_by_start(*files.find(file)->second.content).takes_config_files);
  if (takes_config_files) {
    for (const std::string_view name : ModelFiles::kOptionalNames) names.push_back(name);
  }
  if (file.empty() && lacks_file(files, ModelFiles::kTokenizerName))
    add_names_of_other_formats(files, names);
  std::erase_if(names, [&](std::string_view name) { return files.contains(name); });
  return names;
}

bool is_whole(const Snapshot& files, std::string_view file) {
  return std::ranges::all_of(unknown_names(files, file), is_later_addition);
}

bool has_vocabulary(const Snapshot& files) {
  return std::ranges::any_of(files, [](const auto& entry) {
    return entry.second.content && !is_optional_name(entry.first) && entry.first != "merges.txt";
  });
}

bool has_any_file(const Snapshot& files) {
  return std::ranges::any_of(files,
                             [](const auto& entry) { return entry.second.content.has_value(); });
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

bool is_web_page(std::string_view content) {
  const std::string start =
      config::lower_case(config::trimmed(tokenizers::without_bom(content)).substr(0, 16));
  return start.starts_with("<!doctype html") || start.starts_with("<html");
}

std::string find_damage(std::string_view name, std::string_view content) {
  if (is_web_page(content)) return "a web page came in its place";
  const bool is_of_another_format = &format_by_start(content) != &tokenizers::kFormats.front();
  content = config::trimmed(tokenizers::without_bom(content));
  if (content.starts_with("version https://git-lfs")) {
    return "a Git LFS pointer came in its place";
  }
  if (content.starts_with("\xFF\xFE") || content.starts_with("\xFE\xFF")) {
    return "it is in UTF-16; save it as UTF-8";
  }
  const bool is_sound = content.starts_with('{') ? content.ends_with('}') : is_of_another_format;
  return name.ends_with(".json") && !is_sound ? "what came is not a whole JSON object" : "";
}

std::string content_id(const Snapshot& files) {
  std::string listing;
  for (const auto& [name, file] : files) {
    if (file.content) listing.append(sha256_hex(*file.content)).append(name);
  }
  return "sha256-" + sha256_hex(listing);
}

ModelFiles to_model_files(Snapshot files, const WantedModel& wanted) {
  const std::string prefix = wanted.folder + "/";
  tokenizers::FoundFiles found;
  // None of several was downloaded. Their names are enough to refuse the choice.
  if (const auto listed = listed_names(files); listed.size() > 1) {
    for (const std::string_view name : listed) found[std::string(name)] = {};
  }
  for (auto& [name, file] : files) {
    if (!file.content) continue;
    if (name == wanted.file) {
      found[std::string(ModelFiles::kTokenizerName)] = {wanted.source, std::move(*file.content)};
    } else {
      found[name] = {prefix + name, std::move(*file.content)};
    }
  }
  return tokenizers::assemble_model_files(std::move(found), wanted.folder, wanted.rank_file);
}

}  // namespace tokserve::sources
