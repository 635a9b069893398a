#include <chrono>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "cli/commands.hpp"
#include "config/read_settings.hpp"
#include "sources/http_client.hpp"

namespace tokserve::cli {
namespace {

constexpr std::chrono::seconds kTimeout{3};
constexpr long kOk = 200;

// Where a server that listens on `host` is reached from its own machine.
std::string url_host(const std::string& host) {
  if (host == "0.0.0.0") return "127.0.0.1";
  if (host == "::") return "[::1]";
  return host.find(':') == std::string::npos ? host : '[' + host + ']';
}

}  // namespace

int healthcheck_command(std::span<const std::string> flags) {
  const config::Settings settings = config::read_settings(flags);
  const std::string url =
      "http://" + url_host(settings.host) + ':' + std::to_string(settings.port) + "/ready";

  const config::Environment no_variables;
  sources::HttpClient client(no_variables, nullptr);
  // A proxy that is set is meant for downloads.
  const sources::WebAnswer answer =
      client.send({.url = url, .subject = url, .is_head = true, .skips_proxy = true},
                  {.attempts = 1, .silence = kTimeout, .whole_file = kTimeout});
  if (answer.status != kOk)
    throw std::runtime_error(url + ": HTTP " + std::to_string(answer.status));
  return EXIT_SUCCESS;
}

std::string healthcheck_help() {
  return R"(
It takes the flags and variables of serve, and uses the host and the port.

Examples:
  tokserve healthcheck --port 9000
  tokserve healthcheck --config tokserve.json
)";
}

}  // namespace tokserve::cli
