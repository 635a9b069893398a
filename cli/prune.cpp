#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>
#include <system_error>
#include <vector>

#include "cli/commands.hpp"
#include "config/command_flags.hpp"
#include "config/read_settings.hpp"
#include "config/values.hpp"
#include "core/loading/prune_cache.hpp"

namespace tokserve::cli {
namespace {

struct PruneFlags {
  std::chrono::milliseconds age = std::chrono::days{30};
  bool is_dry_run = false;
  std::vector<std::string> settings;  // Flags of the server's.
};

std::vector<config::Setting> prune_flag_table(PruneFlags& flags) {
  const auto passed_on = [&flags](std::string_view name, const char* value, std::string_view help) {
    return config::Setting{
        name, value, "", help, [&flags, name](std::string_view text) {
          flags.settings.push_back(("--" + std::string(name) + '=').append(text));
        }};
  };
  return {
      {"older-than", "TIME", "30d",
       "Remove what has been unused for this long, and an hour at least",
       [&flags](std::string_view text) { flags.age = config::parse_duration(text); }},
      {"dry-run", "", "", "Only say what would be removed",
       [&flags](std::string_view text) { flags.is_dry_run = config::parse_switch(text); }},
      passed_on("model", "SOURCE", "A model to keep; repeat it for more"),
      passed_on("config", "FILE", "A server's settings, whose models are kept; repeat it for more"),
      passed_on("cache-dir", "FOLDER", "The cache to prune"),
  };
}

// For a server, only one list of models counts. Here a model that any of them names is kept.
config::Settings settings_with_every_model(const std::vector<std::string>& flags) {
  config::Settings settings = config::read_command_settings(flags);
  const auto add = [&settings](const config::Settings& other) {
    settings.models.insert(settings.models.end(), other.models.begin(), other.models.end());
  };
  add(config::read_command_settings({}));
  config::Environment for_files = config::Environment::of_this_process();
  for_files.variables.erase("TOKSERVE_MODEL");
  for_files.variables.erase("TOKSERVE_ALIAS");
  add(config::read_settings({}, for_files));
  for (const std::string& flag : flags) {
    if (flag.starts_with("--config=")) add(config::read_settings({&flag, 1}, for_files));
  }
  return settings;
}

struct Tally {
  std::size_t items = 0;
  std::uintmax_t bytes = 0;

  void add(const sources::CacheItem& item) noexcept {
    ++items;
    bytes += item.bytes;
  }
  [[nodiscard]] std::string text() const {
    return std::to_string(items) + (items == 1 ? " item of " : " items of ") +
           std::to_string(bytes) + " bytes";
  }
};

}  // namespace

int prune_command(std::span<const std::string> arguments) {
  PruneFlags flags;
  // A bare name could as well be meant for removal as for keeping.
  if (!config::read_command_flags(arguments, prune_flag_table(flags)).empty()) {
    throw config::SettingsError("prune takes only flags; a model to keep follows --model");
  }
  const config::Settings settings = settings_with_every_model(flags.settings);
  const core::PrunePlan plan = core::plan_pruning(settings, flags.age);

  int exit_code = EXIT_SUCCESS;
  Tally removed;
  for (const sources::CacheItem& item : plan.unused) {
    try {
      if (!flags.is_dry_run) sources::remove_item(item, settings.cache_dir);
      removed.add(item);
      std::cout << item.bytes << '\t' << item.path.native() << '\n';
    } catch (const std::system_error& error) {
      std::cerr << "tokserve: cannot remove " + item.path.native() + ": " + error.code().message() +
                       '\n';
      exit_code = EXIT_FAILURE;
    }
  }
  Tally kept;
  for (const sources::CacheItem& item : plan.kept) kept.add(item);
  std::cout << std::flush;
  std::cerr << (flags.is_dry_run ? "would remove " : "removed ") << removed.text() << ", and "
            << (flags.is_dry_run ? "keep " : "kept ") << kept.text() << '\n';
  return exit_code;
}

std::string prune_help() {
  PruneFlags unused;
  return R"(
It keeps what the models of the settings need, however old, and reads the variables of serve.
For each version or compiled file that goes, it prints the bytes and the path.

Examples:
  tokserve prune --dry-run
  tokserve prune --config tokserve.json --older-than 0

Flags:
)" + config::describe_command_flags(prune_flag_table(unused));
}

}  // namespace tokserve::cli
