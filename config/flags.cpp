#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/nearest_name.hpp"
#include "config/layer.hpp"
#include "config/source_address.hpp"

namespace tokserve::config {
namespace {

constexpr std::size_t kHelpColumn = 30;

std::string flag_of(const Setting& setting) { return "--" + std::string(setting.name); }

void declare_flags(CLI::App& app, std::span<const Setting> table) {
  app.set_help_flag();
  app.allow_extras();  // So that we can suggest the flag that was meant.
  app.add_option(
         "--model",
         "A folder, a tokenizer's file, a hub name, a model or an encoding of OpenAI's, or an "
         "https://, gs:// or s3:// address; repeat it for more")
      ->option_text("[NAME=]SOURCE")
      ->expected(1, -1)
      ->allow_extra_args();
  app.add_option("--alias", "Another name for a model; repeat it for more")
      ->option_text("ALIAS[=MODEL]")
      ->expected(1, -1)
      ->allow_extra_args();
  app.add_option("--config", "A JSON file of settings")->option_text("FILE")->take_last();
  for (const Setting& setting : table) {
    std::string help(setting.help);
    if (!setting.shown_default.empty()) help += " (default: " + setting.shown_default + ")";
    CLI::Option* const option =
        setting.value_name.empty()
            ? app.add_flag(flag_of(setting))
            : app.add_option(flag_of(setting))->option_text(setting.value_name);
    option->description(help)->take_last();
  }
}

[[noreturn]] void refuse(const std::string& argument, std::span<const Setting> table) {
  if (!argument.starts_with('-')) {
    throw SettingsError("unexpected argument \"" + without_secrets(argument) +
                        "\"; a model follows --model");
  }
  const std::string flag = argument.substr(0, argument.find('='));  // The value may be a key.
  std::vector<std::string_view> names = {"model", "alias", "config"};
  for (const Setting& setting : table) names.push_back(setting.name);
  throw SettingsError(unknown_flag_message(flag, names));
}

}  // namespace

Layer read_flags(std::span<const std::string> flags, std::span<const Setting> table) {
  CLI::App app;
  declare_flags(app, table);
  // The parser would take the next argument for the value that --api-key=$UNSET lacks.
  for (const std::string& flag : flags) {
    if (flag.starts_with("--") && flag.find('=') == flag.size() - 1) {
      throw SettingsError(flag + " has an empty value");
    }
  }
  try {
    app.parse(std::vector<std::string>(flags.rbegin(), flags.rend()));
  } catch (const CLI::ParseError& error) {
    throw SettingsError(error.what());
  }
  if (const auto extras = app.remaining(); !extras.empty()) refuse(extras.front(), table);

  Layer layer;
  for (const std::string& model : app["--model"]->results()) {
    layer.models.push_back(parse_model(model));
  }
  layer.aliases = app["--alias"]->results();
  if (!app["--config"]->empty()) layer.config_path = app["--config"]->results().back();
  for (const Setting& setting : table) {
    const std::string flag = flag_of(setting);
    if (!app[flag]->empty()) layer.values.push_back({&setting, app[flag]->results().back(), flag});
  }
  return layer;
}

std::string describe_flags(std::span<const Setting> table) {
  CLI::App app;
  declare_flags(app, table);
  CLI::Formatter formatter;
  formatter.column_width(kHelpColumn);
  return formatter.make_groups(&app, CLI::AppFormatMode::Normal);
}

}  // namespace tokserve::config
