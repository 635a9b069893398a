#include "config/source_address.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <system_error>

namespace tokserve {
namespace {

namespace fs = std::filesystem;

// The hub's own rule. It also keeps a name from climbing out of the cache folder.
bool is_hub_word(std::string_view word) {
  const auto allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
  };
  return !word.empty() && word.front() != '.' && word.find("--") == std::string_view::npos &&
         std::ranges::all_of(word, allowed);
}

bool is_hub_name(std::string_view name) {
  if (name.ends_with(".json")) return false;
  const std::size_t slash = name.find('/');
  return is_hub_word(name.substr(0, slash)) &&
         (slash == std::string_view::npos || is_hub_word(name.substr(slash + 1)));
}

}  // namespace

SourceAddress parse_source(std::string_view source) {
  using Kind = SourceAddress::Kind;
  if (source.find("://") != std::string_view::npos) return {Kind::kUrl, std::string(source), {}};

  const std::size_t at = source.find('@');
  const std::string_view name = source.substr(0, at);
  const std::string_view revision = at == std::string_view::npos ? "main" : source.substr(at + 1);
  std::error_code ignored;
  if (!fs::exists(source, ignored) && is_hub_name(name) && !revision.empty() &&
      revision.front() != '.') {
    return {Kind::kHub, std::string(name), std::string(revision)};
  }
  return {Kind::kPath, std::string(source), {}};
}

std::string SourceAddress::default_name() const {
  if (kind == Kind::kHub) return location;
  // Made absolute so that "." has a name.
  fs::path path = kind == Kind::kPath ? fs::absolute(location).lexically_normal()
                                      : fs::path(location.substr(0, location.find('?')));
  if (!path.has_filename()) path = path.parent_path();
  return path.filename().string();
}

}  // namespace tokserve
