#include "sources/hub_settings.hpp"

#include "config/values.hpp"
#include "sources/variables.hpp"

namespace tokserve::sources {
namespace {

using MaybePath = std::optional<std::filesystem::path>;

// No shell expands a tilde in a Dockerfile or a manifest.
MaybePath path_in(const config::Environment& environment, std::string_view variable) {
  const std::string path(config::trimmed(environment.get(variable).value_or("")));
  if (path.empty()) return std::nullopt;
  const auto home = environment.get("HOME");
  return home && path.starts_with("~/") ? *home + path.substr(1) : path;
}

MaybePath in_hub_home(const config::Environment& environment, std::string_view name) {
  if (const auto home = path_in(environment, "HF_HOME")) return *home / name;
  if (const auto cache = path_in(environment, "XDG_CACHE_HOME"))
    return *cache / "huggingface" / name;
  if (const auto home = path_in(environment, "HOME")) return *home / ".cache/huggingface" / name;
  return std::nullopt;
}

std::string find_hub_token(const config::Environment& environment) {
  for (const char* variable : {"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"}) {
    if (std::string token = line_in(environment, variable); !token.empty()) return token;
  }
  MaybePath saved = path_in(environment, "HF_TOKEN_PATH");
  if (!saved) saved = in_hub_home(environment, "token");
  try {
    return saved ? checked_line(config::read_text_file(*saved), saved->string()) : "";
  } catch (const config::BadValue&) {
    return "";  // Nobody has logged in.
  }
}

}  // namespace

bool is_offline(const config::Environment& environment) {
  return is_switched_on(
      environment, environment.get("HF_HUB_OFFLINE") ? "HF_HUB_OFFLINE" : "TRANSFORMERS_OFFLINE");
}

HubSettings read_hub_settings(const config::Environment& environment) {
  MaybePath cache = path_in(environment, "HF_HUB_CACHE");
  if (!cache) cache = path_in(environment, "HUGGINGFACE_HUB_CACHE");
  if (!cache) cache = in_hub_home(environment, "hub");
  const bool withholds_token = is_switched_on(environment, "HF_HUB_DISABLE_IMPLICIT_TOKEN");
  return {endpoint_in(environment, "HF_ENDPOINT", "https").value_or("https://huggingface.co"),
          withholds_token ? "" : find_hub_token(environment), withholds_token,
          is_offline(environment), cache};
}

}  // namespace tokserve::sources
