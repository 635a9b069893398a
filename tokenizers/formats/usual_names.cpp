#include "tokenizers/formats/usual_names.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "base/errors.hpp"

namespace tokserve::tokenizers {
namespace {

// A * stands for no slash, and for no dot at the start, as in macOS's ._model.gguf.
bool fits_name(std::string_view pattern, std::string_view name) {
  return fnmatch(std::string(pattern).c_str(), std::string(name).c_str(),
                 FNM_PATHNAME | FNM_PERIOD) == 0;
}

// Beside a GGUF may lie its vision projector and its later parts, which hold no vocabulary.
bool is_companion_file(std::string_view name) {
  return fits_name("*mmproj*.gguf", name) ||
         (fits_name("*-[0-9][0-9][0-9][0-9][0-9]-of-[0-9]*.gguf", name) &&
          !fits_name("*-00001-of-*", name));
}

std::vector<std::string_view> list_usual_names() {
  std::vector<std::string_view> names;
  for (const TokenizerFormat& format : kFormats) {
    for (const std::string_view name : format.usual_names) {
      if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  std::ranges::stable_sort(names, {}, is_pattern);
  return names;
}

}  // namespace

std::span<const std::string_view> usual_names() {
  static const std::vector<std::string_view> kNames = list_usual_names();
  return kNames;
}

std::string_view usual_name_of(std::string_view path) {
  const std::string_view last_part = path.substr(path.rfind('/') + 1);
  for (const std::string_view name : usual_names()) {
    if (fits_name(name, last_part)) return name;
  }
  return {};
}

const TokenizerFormat* format_with_name(std::string_view usual_name) {
  for (const TokenizerFormat& format : kFormats) {
    if (!usual_name.empty() && std::ranges::count(format.usual_names, usual_name) > 0)
      return &format;
  }
  return nullptr;
}

std::vector<std::string> best_named(std::span<const std::string> names) {
  std::vector<std::string> best;
  for (const std::string_view usual : usual_names()) {
    for (const std::string& name : names) {
      if (fits_name(usual, name) && !is_companion_file(name)) best.push_back(name);
    }
    if (!best.empty()) break;
  }
  std::ranges::sort(best);
  best.erase(std::unique(best.begin(), best.end()), best.end());
  return best;
}

void refuse_several(std::span<const std::string> names, std::string_view source) {
  constexpr std::size_t kMostShown = 8;
  std::string list;
  for (const std::string& name : names.first(std::min(names.size(), kMostShown)))
    list.append(list.empty() ? "" : ", ").append(name);
  throw LoadError(std::string(source) + " has " + std::to_string(names.size()) +
                  " files that may each hold a tokenizer (" + list +
                  (names.size() > kMostShown ? ", ..." : "") + "); name one, as in " +
                  std::string(source) + "/" + names.front());
}

}  // namespace tokserve::tokenizers
