#include "config/environment.hpp"

#include <unistd.h>

namespace tokserve::config {

Environment Environment::of_this_process() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const std::size_t equals = text.find('='); equals != std::string_view::npos) {
      environment.variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return environment;
}

std::optional<std::string> Environment::get(std::string_view name) const {
  const auto found = variables.find(name);
  if (found == variables.end() || found->second.empty()) return std::nullopt;
  return found->second;
}

std::filesystem::path default_cache_dir(const Environment& environment) {
  if (const auto cache = environment.get("XDG_CACHE_HOME")) return *cache + "/tokserve";
  if (const auto home = environment.get("HOME")) return *home + "/.cache/tokserve";
  return "/var/cache/tokserve";
}

}  // namespace tokserve::config
