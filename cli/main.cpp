#include <algorithm>
#include <array>
#include <cstdlib>
#include <exception>
#include <iomanip>
#include <iostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/commands.hpp"
#include "config/read_settings.hpp"
#include "server/version.hpp"

namespace tokserve {
namespace {

struct Command {
  std::string_view name;
  std::string_view arguments;
  std::string_view summary;
  int (*run)(std::span<const std::string> flags);
};

constexpr auto kCommands = std::to_array<Command>({
    {"serve", "--model [NAME=]SOURCE ... [FLAGS]", "Serve tokenizers over HTTP", serve_command},
    {"healthcheck", "[FLAGS]", "Exit with 0 if the server with these settings is ready, else 1",
     healthcheck_command},
});

void print_usage(std::ostream& out) {
  out << "Usage: tokserve COMMAND [FLAGS]\n\nCommands:\n";
  for (const Command& command : kCommands) {
    out << "  " << std::left << std::setw(14) << command.name << command.summary << '\n';
  }
  out << "\nRun tokserve COMMAND --help for its flags, or tokserve --version.\n";
}

int run(std::span<const std::string> arguments) {
  if (arguments.empty()) {
    print_usage(std::cerr);
    return EXIT_FAILURE;
  }
  if (std::ranges::find(arguments, "--version") != arguments.end()) {
    std::cout << "tokserve " << version() << '\n';
    return EXIT_SUCCESS;
  }
  if (asks_for_help(arguments.first(1))) {
    print_usage(std::cout);
    return EXIT_SUCCESS;
  }

  const auto* command = std::ranges::find(kCommands, arguments.front(), &Command::name);
  if (command == kCommands.end()) {
    throw SettingsError(arguments.front() + " is not a command; see tokserve --help");
  }
  const std::span<const std::string> flags = arguments.subspan(1);
  if (!asks_for_help(flags)) return command->run(flags);
  std::cout << "Usage: tokserve " << command->name << ' ' << command->arguments << "\n\n"
            << command->summary << ".\n"
            << settings_help();
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace tokserve

int main(int argc, char** argv) {
  try {
    return tokserve::run(std::vector<std::string>(argv + std::min(argc, 1), argv + argc));
  } catch (const std::exception& error) {
    std::cerr << "tokserve: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
