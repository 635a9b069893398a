#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "config/environment.hpp"

namespace tokserve::sources {

// What the variables of huggingface_hub say, read as that library reads them.
struct HubSettings {
  std::string endpoint;
  std::string token;  // Or empty.
  bool withholds_token = false;
  bool is_offline = false;
  std::optional<std::filesystem::path> standard_cache;
};

[[nodiscard]] HubSettings read_hub_settings(
    const config::Environment& environment);  // Throws LoadError.

// Whether only the caches may be used, for the hub's models and for OpenAI's. Throws LoadError.
[[nodiscard]] bool is_offline(const config::Environment& environment);

}  // namespace tokserve::sources
