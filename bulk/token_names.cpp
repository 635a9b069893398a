#include "bulk/token_names.hpp"

#include <filesystem>
#include <fstream>
#include <set>
#include <string_view>
#include <system_error>

#include "bulk/megatron.hpp"
#include "bulk/npy.hpp"
#include "bulk/row_block.hpp"
#include "config/values.hpp"

namespace tokserve::bulk {
namespace {

bool is_stored_file(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

bool starts_as_npy(const std::string& path) {
  std::string start(kNpyMagic.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == kNpyMagic;
}

// What is left without an ending such as ".labels.npy".
std::optional<std::string> stem_of_side_file(const std::string& path) {
  static const std::vector<std::string> kEndings = [] {
    std::vector<std::string> endings = {".kept.jsonl", ".bounds.npy", ".seq_lengths.npy",
                                        ".seq_bounds.npy"};
    endings.push_back('.' + std::string(kPositionIds.name) + ".npy");
    for (const core::Column& column : core::kColumns) {
      endings.push_back('.' + std::string(column.name) + ".npy");
    }
    return endings;
  }();
  for (const std::string& ending : kEndings) {
    if (path.ends_with(ending) && ending != ".input_ids.npy") {
      return path.substr(0, path.size() - ending.size());
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<InputFormat> token_format_of(const std::string& path) {
  if (!is_stored_file(path)) return std::nullopt;
  const std::string name = config::lower_case(path);
  if (name.ends_with(".ds")) return InputFormat::kDatatrove;
  if (path.ends_with(".bin") && is_stored_file(megatron::index_of(path))) {
    return InputFormat::kMegatron;
  }
  if (name.ends_with(".npy") || starts_as_npy(path)) return InputFormat::kNpy;
  return std::nullopt;
}

std::optional<std::string> token_file_beside(const std::string& path) {
  std::vector<std::string> candidates;
  const std::string stem = path.substr(0, path.rfind('.'));
  if (path.ends_with(".idx")) {
    candidates = {stem + ".bin"};
  } else if (path.ends_with(".index") || path.ends_with(".metadata") || path.ends_with(".loss")) {
    candidates = {stem};
  } else if (const std::optional<std::string> own = stem_of_side_file(path)) {
    candidates = {*own + ".npy", *own};
  }
  for (const std::string& candidate : candidates) {
    if (token_format_of(candidate)) return candidate;
  }
  return std::nullopt;
}

std::vector<std::string> files_read_beside(const std::string& path,
                                           std::optional<InputFormat> format) {
  const std::string stem = format == InputFormat::kNpy ? npy_stem(path) : path;
  std::vector<std::string> paths;
  if (format == InputFormat::kNpy) paths = {stem + ".bounds.npy"};
  if (format == InputFormat::kMegatron) paths = {megatron::index_of(path)};
  if (format == InputFormat::kDatatrove) paths = {path + ".index", path + ".metadata"};
  if (paths.empty()) return paths;
  paths.push_back(stem + ".kept.jsonl");
  paths.push_back(stem + ".overflow_to_sample_mapping.npy");
  return paths;
}

std::vector<std::string> with_token_files(std::span<const std::string> arguments) {
  const std::set<std::string_view> named(arguments.begin(), arguments.end());
  std::vector<std::string> paths;
  for (const std::string& argument : arguments) {
    const std::optional<std::string> main = token_file_beside(argument);
    if (main && named.contains(*main)) continue;
    std::string& path = paths.emplace_back(argument);
    if (main && (path.ends_with(".idx") || path.ends_with(".index"))) path = *main;
    std::error_code ignored;
    if (path == "-" || std::filesystem::exists(path, ignored)) continue;
    for (const char* ending : {".ds", ".bin"}) {
      if (is_stored_file(argument + ending)) path = argument + ending;
    }
  }
  return paths;
}

}  // namespace tokserve::bulk
