#include <csignal>
#include <cstdlib>
#include <exception>
#include <thread>
#include <tuple>
#include <utility>

#include "cli/commands.hpp"
#include "cli/stop_signals.hpp"
#include "config/read_settings.hpp"
#include "core/process.hpp"
#include "server/load_models.hpp"
#include "server/log.hpp"
#include "server/server.hpp"
#include "server/service.hpp"
#include "server/version.hpp"

namespace tokserve {
namespace {

void serve(const Settings& settings) {
  const std::size_t descriptors = raise_descriptor_limit();
  Server server(settings);
  write_log(LogLevel::kInfo, "listening",
            {{"url", "http://" + server.address()},
             {"version", version()},
             {"workers", settings.workers},
             {"io_threads", settings.io_threads},
             {"kernel", kernel_name(settings.kernel)}});
  if (descriptors < settings.limits.max_connections) {
    write_log(LogLevel::kWarning, "the limit on open files is below --max-connections",
              {{"limit", descriptors}});
  }

  exit_on_stop_signal();
  auto models = load_models(settings);
  hold_stop_signals();
  server.service().models.publish(std::move(models));
  write_log(LogLevel::kInfo, "ready");

  const std::string_view signal = wait_for_stop_signal();
  server.announce_stop();
  write_log(LogLevel::kInfo, "shutting down", {{"signal", signal}});
  std::this_thread::sleep_for(settings.drain_delay);
  server.stop();
  write_log(LogLevel::kInfo, "stopped");
}

}  // namespace

int serve_command(std::span<const std::string> flags) {
  const Settings settings = read_settings(flags);
  if (settings.models.empty()) throw SettingsError("no model to serve; name one with --model");

  configure_allocator();
  std::ignore = std::signal(SIGPIPE, SIG_IGN);  // A closed log pipe must not end the server.
  hold_stop_signals();
  const LogOutput log(settings.log_level, settings.log_format);
  try {
    serve(settings);
  } catch (const std::exception& error) {
    // Whoever collects a JSON log expects every line to be JSON.
    if (settings.log_format != LogFormat::kJson || settings.log_level == LogLevel::kOff) throw;
    write_log(LogLevel::kError, error.what());
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}

}  // namespace tokserve
