#include <algorithm>
#include <cstdlib>
#include <future>
#include <iostream>
#include <stdexcept>
#include <vector>

#include "cli/commands.hpp"
#include "config/read_settings.hpp"
#include "config/setting_table.hpp"
#include "core/build_tokenizer.hpp"
#include "core/model.hpp"
#include "core/sources/model_source.hpp"

namespace tokserve {
namespace {

bool is_switch(const std::string& flag) {
  Settings unused;
  return std::ranges::any_of(setting_table(unused), [&flag](const Setting& setting) {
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
void build_and_report(const FetchedModel& fetched, const ModelSettings& model,
                      const Settings& settings) {
  const Model built(model, fetched, build_tokenizer(fetched.files, model, settings), {});
  for (const std::string& warning : built.warnings()) {
    std::cerr << "tokserve: warning: " + model.name + ": " + warning + "\n";
  }
  std::cout << model.name << '\t' << (fetched.revision.empty() ? "-" : fetched.revision) << '\t'
            << built.hash() << '\n'
            << std::flush;
}

}  // namespace

int pull_command(std::span<const std::string> flags) {
  const Settings settings = read_settings(with_model_flags(flags));
  if (settings.models.empty()) throw SettingsError("nothing to pull; give a SOURCE or --config");

  ModelFetcher fetcher({.cache_dir = settings.cache_dir, .must_fill_cache = true});
  std::vector<std::future<FetchedModel>> downloads;
  downloads.reserve(settings.models.size());
  for (const ModelSettings& model : settings.models) {
    downloads.push_back(
        std::async(std::launch::async, [&] { return fetcher.fetch(model.source, model.sha256); }));
  }

  int exit_code = EXIT_SUCCESS;
  for (std::size_t i = 0; i < downloads.size(); ++i) {
    try {
      build_and_report(downloads[i].get(), settings.models[i], settings);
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

}  // namespace tokserve
