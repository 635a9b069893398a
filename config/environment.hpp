#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace tokserve::config {

// A snapshot of environment variables, so that code which reads them can be tested and threaded.
struct Environment {
  std::map<std::string, std::string, std::less<>> variables;

  [[nodiscard]] static Environment of_this_process();

  // A variable that is empty counts as unset.
  [[nodiscard]] std::optional<std::string> get(std::string_view name) const;
};

// Where models are kept, unless a setting says otherwise.
[[nodiscard]] std::filesystem::path default_cache_dir(const Environment& environment);

}  // namespace tokserve::config
