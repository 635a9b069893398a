#include "config/read_settings.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>
#include <sstream>
#include <system_error>
#include <tuple>

#include "base/utf8.hpp"
#include "config/aliases.hpp"
#include "config/layer.hpp"
#include "config/memory_shares.hpp"
#include "config/setting_table.hpp"
#include "config/source_address.hpp"
#include "config/values.hpp"

namespace tokserve::config {
namespace {

constexpr std::size_t kPoolSizeUnset = 0;

Settings default_settings(const Environment& environment, const Resources& resources) {
  Settings settings;
  // Small requests run on the I/O threads and large ones on the workers, and either kind alone
  // should be able to use every core.
  settings.workers = resources.cpus;
  settings.io_threads = resources.cpus;
  settings.pool_size = kPoolSizeUnset;
  settings.kernel = tokenizers::best_kernel();
  settings.cache_dir = default_cache_dir(environment);
  fit_defaults_to_memory(settings, resources);
  return settings;
}

// Kubernetes sets TOKSERVE_PORT=tcp://10.0.0.1:80 in every pod beside a Service named tokserve.
bool is_service_link(std::string_view value) {
  return value.starts_with("tcp://") || value.starts_with("udp://") || value.starts_with("sctp://");
}

std::vector<std::string> split_at_commas(const std::string& list) {
  std::vector<std::string> items;
  std::istringstream stream(list);
  for (std::string item; std::getline(stream, item, ',');) {
    if (!trimmed(item).empty()) items.emplace_back(trimmed(item));
  }
  return items;
}

Layer read_variables(const Environment& environment, std::span<const Setting> table) {
  const auto value_of = [&](std::string_view variable) {
    // A file of variables saved with CRLF leaves a carriage return on each.
    const std::string value(trimmed(environment.get(variable).value_or("")));
    return is_service_link(value) ? std::string() : value;
  };
  Layer layer;
  layer.config_path = value_of("TOKSERVE_CONFIG");
  for (const std::string& model : split_at_commas(value_of("TOKSERVE_MODEL"))) {
    layer.models.push_back(parse_model(model));
  }
  layer.aliases = split_at_commas(value_of("TOKSERVE_ALIAS"));
  for (const Setting& setting : table) {
    const std::string variable = setting.variable();
    if (value_of(variable).empty()) continue;
    std::string value = environment.get(variable).value_or("");
    value.erase(value.find_last_not_of("\r\n") + 1);
    layer.values.push_back({&setting, value, variable});
  }
  return layer;
}

void apply_layer(const Layer& layer, Settings& settings) {
  const Layer::Value* api_key = nullptr;
  for (const Layer::Value& value : layer.values) {
    if (value.setting->name.starts_with("api-key")) {
      if (api_key != nullptr) {
        throw SettingsError("give " + api_key->origin + " or " + value.origin + ", not both");
      }
      api_key = &value;
    }
    try {
      value.setting->assign(value.setting->keeps_spaces ? value.text : trimmed(value.text));
    } catch (const BadValue& error) {
      throw SettingsError(value.origin + " " + error.what());
    }
  }
  if (!layer.models.empty()) settings.models = layer.models;
}

// Names go into JSON and the labels of metrics, where one bad byte spoils the whole answer.
bool is_printable(std::string_view name) {
  const auto is_control = [](unsigned char letter) { return std::iscntrl(letter) != 0; };
  return !name.empty() && utf8::is_valid(name) && std::ranges::none_of(name, is_control);
}

// With several models they would be wrong for all but one, and perhaps silently so.
void pass_on_rank_file_settings(Settings& settings) {
  const tokenizers::RankFileSettings& given = settings.rank_file;
  if (given.empty() || settings.models.empty()) return;
  if (settings.models.size() > 1) {
    throw SettingsError(
        "--rank-encoding, --rank-pattern and --rank-special-tokens are for a single model; with "
        "several, give each its encoding, pattern or special_tokens in the config file");
  }
  tokenizers::RankFileSettings& own = settings.models.front().rank_file;
  if (!given.encoding.empty()) own.encoding = given.encoding;
  if (!given.pattern.empty()) own.pattern = given.pattern;
  if (!given.special_tokens.empty()) own.special_tokens = given.special_tokens;
}

void complete_models(Settings& settings) {
  std::set<std::string> names;
  for (ModelSettings& model : settings.models) {
    if (model.source.empty()) throw SettingsError("a model needs a source, as in NAME=SOURCE");
    if (model.name.empty()) model.name = parse_source(model.source).default_name();
    if (!is_printable(model.name)) {
      throw SettingsError("the model at " + without_secrets(model.source) +
                          " needs a printable NAME=");
    }
    if (!names.insert(model.name).second) {
      throw SettingsError("two models are named \"" + model.name +
                          "\"; tell them apart with NAME=SOURCE");
    }
    if (model.pool_size == kPoolSizeUnset) model.pool_size = settings.pool_size;
  }
}

void complete_aliases(std::span<const std::string> given, std::vector<ModelSettings>& models) {
  if (!given.empty() && !models.empty()) assign_aliases(given, models);
  for (const ModelSettings& model : models) {
    if (!std::ranges::all_of(model.aliases, is_printable)) {
      throw SettingsError("an alias of " + model.name + " is empty, or is not printable UTF-8");
    }
  }
  std::ignore = aliases_of(models);
}

}  // namespace

ModelSettings parse_model(std::string_view text) {
  ModelSettings model;
  model.pool_size = kPoolSizeUnset;
  const std::size_t equals = text.find('=');
  const std::string_view name = text.substr(0, equals);
  // Paths and URLs may hold an equals sign too: ./runs/lr=0.1
  std::error_code not_a_path;
  const bool named = equals != std::string_view::npos && !name.starts_with('/') &&
                     !name.starts_with('.') && name.find("://") == std::string_view::npos &&
                     !std::filesystem::exists(text, not_a_path);
  if (named) model.name = name;
  model.source = named ? text.substr(equals + 1) : text;
  return model;
}

Settings read_settings(std::span<const std::string> flags, const Environment& environment,
                       const Resources& resources) {
  Settings settings = default_settings(environment, resources);
  const std::vector<Setting> table = setting_table(settings);
  const Layer from_flags = read_flags(flags, table);
  const Layer from_variables = read_variables(environment, table);
  const std::string& config_path =
      from_flags.config_path.empty() ? from_variables.config_path : from_flags.config_path;

  if (!config_path.empty()) apply_layer(read_config_file(config_path, table), settings);
  apply_layer(from_variables, settings);
  apply_layer(from_flags, settings);

  if (settings.pool_size == kPoolSizeUnset) {
    settings.pool_size = settings.workers + settings.io_threads;
  }
  pass_on_rank_file_settings(settings);
  complete_models(settings);
  const bool has_flags = !from_flags.aliases.empty();
  complete_aliases((has_flags ? from_flags : from_variables).aliases, settings.models);
  return settings;
}

Settings read_command_settings(std::span<const std::string> flags) {
  Environment environment = Environment::of_this_process();
  environment.variables.erase("TOKSERVE_ALIAS");
  return read_settings(flags, environment);
}

void check_key_variables(const Settings& settings, const Environment& environment) {
  for (const auto& [variable, value] : environment.variables) {
    std::string letters = lower_case(variable);
    std::erase_if(letters, [](char letter) { return letter == '_' || letter == '-'; });
    if (!letters.starts_with("tokserveapikey")) continue;
    if (variable == "TOKSERVE_API_KEY" || variable == "TOKSERVE_API_KEY_FILE") {
      if (!trimmed(value).empty() && !is_service_link(trimmed(value))) continue;
      throw SettingsError(variable + " is set, but gives no key; to serve without one, unset it");
    }
    if (settings.api_key.empty()) {
      throw SettingsError("unknown variable " + variable +
                          "; did you mean TOKSERVE_API_KEY or TOKSERVE_API_KEY_FILE?");
    }
  }
}

bool asks_for_help(std::span<const std::string> flags) noexcept {
  return std::ranges::any_of(
      flags, [](const std::string& flag) { return flag == "-h" || flag == "--help"; });
}

std::string settings_help() {
  Settings defaults =
      default_settings(Environment::of_this_process(), Resources::of_this_process());
  return describe_flags(setting_table(defaults)) +
         "\nEach flag is also a variable (--max-batch is TOKSERVE_MAX_BATCH) and a key of the "
         "config\nfile (max_batch). A flag beats a variable, which beats the file.\n";
}

}  // namespace tokserve::config
