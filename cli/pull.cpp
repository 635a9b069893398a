#include <algorithm>
#include <cstdlib>
#include <future>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

#include "cli/commands.hpp"
#include "config/read_settings.hpp"
#include "config/setting_table.hpp"
#include "core/loading/load_model.hpp"

namespace tokserve::cli {
namespace {

bool is_switch(const std::string& flag) {
  config::Settings unused;
  return std::ranges::any_of(
      config::setting_table(unused), [&flag](const config::Setting& setting) {
        return setting.value_name.empty() && flag == "--" + std::string(setting.name);
      });
}

// An argument that is no flag, and not the value of one, names a model.
std::vector<std::string> with_model_flags(std::span<const std::string> arguments) {
  std::vector<std::string> flags;
  bool is_value = false;
  for (const std::string& argument : arguments) {
    const bool is_flag = argument.starts_with('-');
    flags.push_back(is_flag || is_value ? argument : "--model=" + argument);
    is_value = is_flag && argument.find('=') == std::string::npos && !is_switch(argument);
  }
  return flags;
}

// Building proves that the files make a model, and fills the compiled cache.
void build_and_report(const core::ModelParts& parts, const config::Settings& settings) {
  const std::unique_ptr<core::Model> model = core::build_model(parts, settings);
  for (const std::string& warning : model->warnings()) {
    std::cerr << "tokserve: warning: " + model->name() + ": " + warning + "\n";
  }
  std::cout << model->name() << '\t' << (model->revision().empty() ? "-" : model->revision())
            << '\t' << model->hash() << '\n'
            << std::flush;
}

}  // namespace

int pull_command(std::span<const std::string> flags) {
  config::Settings settings = config::read_command_settings(with_model_flags(flags));
  if (settings.models.empty())
    throw config::SettingsError("nothing to pull; give a SOURCE or --config");

  sources::ModelFetcher fetcher({.cache_dir = settings.cache_dir, .must_fill_cache = true});
  std::vector<std::future<core::ModelParts>> downloads;
  downloads.reserve(settings.models.size());
  for (config::ModelSettings& model : settings.models) {
    model.request_defaults = "{}";  // They have no bearing on the files.
    downloads.push_back(
        std::async(std::launch::async, [&] { return core::fetch_model_parts(model, fetcher); }));
  }

  int exit_code = EXIT_SUCCESS;
  for (auto& download : downloads) {
    try {
      build_and_report(download.get(), settings);
    } catch (const LoadError& error) {
      std::cerr << "tokserve: " + std::string(error.what()) + "\n";
      exit_code = EXIT_FAILURE;
    }
  }
  if (!std::cout) throw std::runtime_error("standard output cannot be written");
  return exit_code;
}

std::string pull_help() {
  return R"(
It takes the flags and variables of serve, and uses the models and the cache folder.
For each model it prints the name, the revision and the hash.

Examples:
  tokserve pull google-bert/bert-base-uncased openai-community/gpt2
  tokserve pull --cache-dir ./cache openai-community/gpt2@main
  tokserve pull --config tokserve.json
)";
}

}  // namespace tokserve::cli
