#include <csignal>
#include <cstdlib>
#include <exception>
#include <optional>
#include <thread>
#include <tuple>
#include <utility>

#include "cli/commands.hpp"
#include "cli/stop_signals.hpp"
#include "config/read_settings.hpp"
#include "core/process.hpp"
#include "server/load_models.hpp"
#include "server/log.hpp"
#include "server/reloader.hpp"
#include "server/server.hpp"
#include "server/service.hpp"
#include "server/version.hpp"

namespace tokserve {
namespace {

void serve(const Settings& settings, const Reloader::ReadSettings& read_again,
           std::optional<LogOutput>& log) {
  const std::size_t descriptors = raise_descriptor_limit();
  Server server(settings);
  write_log(LogLevel::kInfo, "listening",
            {{"url", "http://" + server.address()},
             {"version", version()},
             {"workers", settings.workers},
             {"io_threads", settings.io_threads},
             {"kernel", kernel_name(settings.kernel)}});
  if (const auto address = server.metrics_address()) {
    write_log(LogLevel::kInfo, "listening for scrapes",
              {{"url", "http://" + *address + "/metrics"}});
  }
  if (descriptors < settings.limits.max_connections) {
    write_log(LogLevel::kWarning, "the limit on open files is below --max-connections",
              {{"limit", descriptors}});
  }

  exit_on_stop_signal();
  auto models = load_first_models(settings);
  hold_stop_signals();
  Reloader reloader(server.service(), std::move(models), read_again);
  write_log(LogLevel::kInfo, "ready");
  return_free_memory();  // Loading takes several times what a model keeps.

  const std::string_view signal = wait_for_stop_signal([&reloader] { reloader.request(); });
  server.announce_stop();
  reloader.cancel();
  write_log(LogLevel::kInfo, "shutting down", {{"signal", signal}});
  std::this_thread::sleep_for(settings.drain_delay);
  server.stop();
  write_log(LogLevel::kInfo, "stopped");

  // A download may block for long, and nothing needs its result.
  if (reloader.is_busy()) {
    log.reset();
    std::_Exit(EXIT_SUCCESS);
  }
}

}  // namespace

int serve_command(std::span<const std::string> flags) {
  hold_reload_signal();
  // The resources are those of start-up, so that a reload works out the same defaults.
  const auto read = [flags, environment = Environment::of_this_process(),
                     resources = Resources::of_this_process()] {
    Settings settings = read_settings(flags, environment, resources);
    check_key_variables(settings, environment);
    if (settings.models.empty()) throw SettingsError("no model to serve; name one with --model");
    return settings;
  };
  const Settings settings = read();

  configure_allocator();
  std::ignore = std::signal(SIGPIPE, SIG_IGN);  // A closed log pipe must not end the server.
  hold_stop_signals();
  std::optional<LogOutput> log(std::in_place, settings.log_level, settings.log_format);
  try {
    serve(settings, read, log);
  } catch (const std::exception& error) {
    // Whoever collects a JSON log expects every line to be JSON.
    if (settings.log_format != LogFormat::kJson || settings.log_level == LogLevel::kOff) throw;
    write_log(LogLevel::kError, error.what());
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}

std::string serve_help() {
  return R"(
The address that it logs has a playground at /, and the API's description at /openapi.json.

Examples:
  tokserve serve --model google-bert/bert-base-uncased
  tokserve serve --model bert=./bert --model gpt2=openai-community/gpt2 --port 9000
  tokserve serve --config tokserve.json
)" + settings_help();
}

}  // namespace tokserve
