#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <future>
#include <optional>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "base/clock.hpp"
#include "base/process.hpp"
#include "base/version.hpp"
#include "cli/check.hpp"
#include "cli/commands.hpp"
#include "cli/stop_signals.hpp"
#include "config/memory_shares.hpp"
#include "config/read_settings.hpp"
#include "server/log/log.hpp"
#include "server/service/load_models.hpp"
#include "server/service/reloader.hpp"
#include "server/service/server.hpp"
#include "server/service/service.hpp"

namespace tokserve::cli {
namespace {

// If the log's reader does not take the last lines soon, the process ends without them.
void close_log(std::optional<log::Sink>& log, Clock::time_point drain_end) {
  using namespace std::chrono_literals;
  const auto patience = std::clamp<Clock::duration>(drain_end - Clock::now(), 50ms, 1s);
  const auto closed = std::async(std::launch::async, [&log] { log.reset(); });
  if (closed.wait_for(patience) == std::future_status::timeout) std::_Exit(EXIT_SUCCESS);
}

void fit_budget(service::Service& service, const config::Resources& resources) {
  const auto [budget, fits] =
      config::fit_budget_to_models(service.settings, resources, resident_bytes());
  if (budget < service.budget.limit()) {
    service.budget.set_limit(budget);
    log::write(config::LogLevel::kInfo, "lowered the memory budget, to leave room for the models",
               {{"max_inflight_bytes", budget}});
  }
  if (!fits) {
    log::write(config::LogLevel::kWarning, config::kPastMemoryLimit,
               {{"limit", resources.memory_bytes.value_or(0)}});
  }
}

void serve(const config::Settings& settings, const config::Resources& resources,
           const service::Reloader::ReadSettings& read_again, std::optional<log::Sink>& log) {
  const std::size_t descriptors = raise_descriptor_limit();
  service::Server server(settings);
  log::write(config::LogLevel::kInfo, "listening",
             {{"url", "http://" + server.address()},
              {"version", version()},
              {"workers", settings.workers},
              {"io_threads", settings.io_threads},
              {"kernel", tokenizers::kernel_name(settings.kernel)}});
  if (const auto address = server.metrics_address()) {
    log::write(config::LogLevel::kInfo, "listening for scrapes",
               {{"url", "http://" + *address + "/metrics"}});
  }
  if (descriptors < settings.limits.max_connections) {
    log::write(config::LogLevel::kWarning, "the limit on open files is below --max-connections",
               {{"limit", descriptors}});
  }

  exit_on_stop_signal();
  auto models = service::load_first_models(settings);
  return_free_memory();  // Loading takes several times what a model keeps.
  fit_budget(server.service(), resources);
  hold_stop_signals();
  service::Reloader reloader(server.service(), std::move(models), read_again);
  log::write(config::LogLevel::kInfo, "ready");

  const std::string_view signal = wait_for_stop_signal([&reloader] { reloader.request(); });
  server.announce_stop();
  reloader.cancel();
  log::write(config::LogLevel::kInfo, "shutting down", {{"signal", signal}});
  std::this_thread::sleep_for(settings.drain_delay);
  const Clock::time_point drain_end = Clock::now() + settings.drain_timeout;
  server.stop();
  log::write(config::LogLevel::kInfo, "stopped");
  close_log(log, drain_end);

  // A download may block for long, and nothing needs its result.
  if (reloader.is_busy()) std::_Exit(EXIT_SUCCESS);
}

}  // namespace

int serve_command(std::span<const std::string> arguments) {
  hold_reload_signal();
  std::vector<std::string> flags(arguments.begin(), arguments.end());
  const bool only_checks = std::erase(flags, "--check") > 0;
  // The resources are those of start-up, so that a reload works out the same defaults.
  const config::Resources resources = config::Resources::of_this_process();
  const auto read = [flags, environment = config::Environment::of_this_process(), resources] {
    config::Settings settings = config::read_settings(flags, environment, resources);
    config::check_key_variables(settings, environment);
    if (settings.models.empty())
      throw config::SettingsError("no model to serve; name one with --model");
    return settings;
  };
  const config::Settings settings = read();

  configure_allocator();
  if (only_checks) return check_start(settings, resources) ? EXIT_SUCCESS : EXIT_FAILURE;
  std::ignore = std::signal(SIGPIPE, SIG_IGN);  // A closed log pipe must not end the server.
  hold_stop_signals();
  std::optional<log::Sink> log(std::in_place, settings.log_level, settings.log_format);
  try {
    serve(settings, resources, read, log);
  } catch (const std::exception& error) {
    exit_on_stop_signal();  // Reporting the error may block.
    // Whoever collects a JSON log expects every line to be JSON.
    if (settings.log_format != config::LogFormat::kJson ||
        settings.log_level == config::LogLevel::kOff)
      throw;
    log::write(config::LogLevel::kError, error.what());
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}

std::string serve_help() {
  return R"(
The address that it logs has a playground at /, and the API's description at /openapi.json.
With --check it does not listen. It loads the models, says what it found, and exits with 0 or 1.

Examples:
  tokserve serve --model google-bert/bert-base-uncased
  tokserve serve --model bert=./bert --model gpt2=openai-community/gpt2 --port 9000
  tokserve serve --config tokserve.json
  tokserve serve --config tokserve.json --check
)" + config::settings_help();
}

}  // namespace tokserve::cli
