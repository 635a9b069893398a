#include <algorithm>
#include <array>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "base/nearest_name.hpp"
#include "config/layer.hpp"
#include "config/special_tokens.hpp"
#include "config/values.hpp"

namespace tokserve::config {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kMostDepth = 32;

[[noreturn]] void refuse_key(const std::string& origin, const std::string& key,
                             std::span<const std::string_view> known, std::string_view otherwise) {
  const auto nearest = nearest_name(key, known);
  throw SettingsError(
      origin + " is not a known key; " +
      (nearest ? "did you mean " + std::string(*nearest) + "?" : std::string(otherwise)));
}

Json parse_object(const std::string& path) {
  // By itself the parser would let the last of two equal keys win, and nest without limit.
  std::vector<std::set<std::string>> open_objects;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > kMostDepth) throw SettingsError(path + " is nested too deeply");
    if (event == Json::parse_event_t::object_start) open_objects.emplace_back();
    if (event == Json::parse_event_t::object_end) open_objects.pop_back();
    if (event == Json::parse_event_t::key &&
        !open_objects.back().insert(value.get<std::string>()).second) {
      throw SettingsError(path + " has the key " + value.dump() + " twice");
    }
    return true;
  };
  try {
    Json json = Json::parse(read_text_file(path), watch, /*allow_exceptions=*/true,
                            /*ignore_comments=*/true);
    if (!json.is_object()) throw SettingsError(path + " must hold one JSON object");
    return json;
  } catch (const BadValue& error) {
    throw SettingsError(std::string("the config setting ") + error.what());
  } catch (const Json::exception& error) {
    // Leave out the library's error number, and the text it last read, which may be a key.
    std::string cause = error.what();
    cause = cause.substr(0, cause.find("; last read")).substr(cause.find("] ") + 2);
    throw SettingsError(path + " is not valid JSON: " + cause);
  }
}

// As it would be spelled after a flag.
std::string scalar_text(const Json& value, const std::string& origin) {
  if (value.is_structured()) {
    throw SettingsError(origin + " must be a single value, not an " + value.type_name());
  }
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::size_t count_of(const Json& value, std::size_t most, const std::string& origin) {
  try {
    return parse_count(scalar_text(value, origin), 1, most);
  } catch (const BadValue& error) {
    throw SettingsError(origin + " " + error.what());
  }
}

std::string digest_of(const Json& value, const std::string& origin) {
  constexpr std::string_view kLabel = "sha256:";  // As GET /models gives it.
  std::string hex = lower_case(scalar_text(value, origin));
  if (hex.starts_with(kLabel)) hex.erase(0, kLabel.size());
  if (hex.size() != 64 || hex.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw SettingsError(origin + " must be 64 hexadecimal digits");
  }
  return hex;
}

std::string json_or_path(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::vector<std::string> names_of(const Json& value, const std::string& origin) {
  if (!value.is_array() || !std::ranges::all_of(value, &Json::is_string)) {
    throw SettingsError(origin + " must be a list of strings");
  }
  return value.get<std::vector<std::string>>();
}

void read_model_key(const std::string& key, const Json& value, const std::string& origin,
                    ModelSettings& model) {
  if (key == "name") {
    model.name = scalar_text(value, origin);
  } else if (key == "aliases") {
    model.aliases = names_of(value, origin);
  } else if (key == "source") {
    model.source = scalar_text(value, origin);
  } else if (key == "pool_size") {
    model.pool_size = count_of(value, kMostInstances, origin);
  } else if (key == "model_max_length") {
    model.model_max_length = count_of(value, std::numeric_limits<std::uint32_t>::max(), origin);
  } else if (key == "sha256") {
    model.sha256 = digest_of(value, origin);
  } else if (key == "chat_template") {
    model.chat_template = scalar_text(value, origin);
  } else if (key == "defaults") {
    if (!value.is_object()) throw SettingsError(origin + " must be an object of request options");
    model.request_defaults = value.dump();
  } else if (key == "encoding") {
    model.rank_file.encoding = scalar_text(value, origin);
  } else if (key == "pattern") {
    model.rank_file.pattern = scalar_text(value, origin);
  } else if (key == "special_tokens") {
    try {
      model.rank_file.special_tokens = parse_special_tokens(json_or_path(value));
    } catch (const BadValue& error) {
      throw SettingsError(origin + " " + error.what());
    }
  } else {
    constexpr auto kKeys = std::to_array<std::string_view>(
        {"name", "aliases", "source", "pool_size", "model_max_length", "sha256", "chat_template",
         "defaults", "encoding", "pattern", "special_tokens"});
    refuse_key(origin, key, kKeys, "request options go under \"defaults\"");
  }
}

ModelSettings read_model(const Json& entry, const std::string& origin) {
  if (entry.is_string()) return parse_model(entry.get<std::string>());
  if (!entry.is_object()) throw SettingsError(origin + " must be a string or an object");
  ModelSettings model = parse_model("");
  const std::string prefix = origin + ".";
  for (const auto& [key, value] : entry.items()) {
    if (!value.is_null()) read_model_key(key, value, prefix + key, model);
  }
  if (model.source.empty()) throw SettingsError(origin + " needs a source");
  return model;
}

void read_models(const Json& value, const std::string& origin, std::vector<ModelSettings>& models) {
  if (!value.is_array()) {
    models.push_back(read_model(value, origin));
    return;
  }
  for (std::size_t i = 0; i < value.size(); ++i) {
    models.push_back(read_model(value[i], origin + "[" + std::to_string(i) + "]"));
  }
}

}  // namespace

Layer read_config_file(const std::string& path, std::span<const Setting> table) {
  std::vector<std::string> keys;
  for (const Setting& setting : table) keys.push_back(setting.key());

  Layer layer;
  const Json json = parse_object(path);
  const std::string prefix = path + ": ";
  for (const auto& [key, value] : json.items()) {
    if (value.is_null()) continue;
    const std::string origin = prefix + key;
    const auto setting = std::ranges::find(table, key, &Setting::key);
    if (key == "models" || key == "model") {
      read_models(value, origin, layer.models);
    } else if (setting != table.end()) {
      const bool is_json = setting->value_name == "JSON";
      layer.values.push_back(
          {&*setting, is_json ? json_or_path(value) : scalar_text(value, origin), origin});
    } else if (key == "aliases" || key == "alias") {
      throw SettingsError(origin + R"( belongs to a model, as "aliases": ["NAME"])");
    } else {
      std::vector<std::string_view> known(keys.begin(), keys.end());
      known.emplace_back("models");
      refuse_key(origin, key, known, "see --help");
    }
  }
  return layer;
}

}  // namespace tokserve::config
