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

#include "base/nearest_name.hpp"
#include "base/version.hpp"
#include "bulk/file_handle.hpp"
#include "cli/commands.hpp"
#include "config/read_settings.hpp"

namespace tokserve::cli {
namespace {

struct Command {
  std::string_view name;
  std::string_view arguments;
  std::string_view summary;
  int (*run)(std::span<const std::string> flags);
  std::string (*help)();
};

constexpr auto kCommands = std::to_array<Command>({
    {"serve", "--model [NAME=]SOURCE ... [FLAGS]", "Serve tokenizers over HTTP", serve_command,
     serve_help},
    {"encode", "--model SOURCE [FLAGS] [INPUT...]", "Tokenize a data set, or show a text's tokens",
     encode_command, encode_help},
    {"decode", "--model SOURCE [FLAGS] [INPUT... | ID...]", "Turn ids back into text",
     decode_command, decode_help},
    {"pull", "[NAME=]SOURCE ... [FLAGS]", "Download and compile models into the cache",
     pull_command, pull_help},
    {"prune", "[FLAGS]", "Remove old downloads and compiled files from the cache", prune_command,
     prune_help},
    {"healthcheck", "[FLAGS]", "Exit with 0 if the server with these settings is ready, else 1",
     healthcheck_command, healthcheck_help},
});

// Without the texts that encode is given, since "--help" is a fine text.
std::vector<std::string> without_texts(std::span<const std::string> arguments) {
  std::vector<std::string> others;
  for (std::size_t i = 0; i < arguments.size() && arguments[i] != "--"; ++i) {
    others.push_back(arguments[i]);
    if (arguments[i] == "--text" || arguments[i] == "--text-pair") ++i;
  }
  return others;
}

void print_usage(std::ostream& out) {
  out << "Usage: tokserve COMMAND [FLAGS]\n\nCommands:\n";
  for (const Command& command : kCommands) {
    out << "  " << std::left << std::setw(14) << command.name << command.summary << '\n';
  }
  out << R"(
Examples:
  tokserve serve --model google-bert/bert-base-uncased
  tokserve encode --model openai-community/gpt2 --text 'Hello world'
  tokserve decode --model openai-community/gpt2 15496 995

Run tokserve COMMAND --help for its flags and more examples, or tokserve --version.
)";
}

const Command& command_named(const std::string& name) {
  const auto* command = std::ranges::find(kCommands, name, &Command::name);
  if (command != kCommands.end()) return *command;

  std::array<std::string_view, kCommands.size()> names;
  std::ranges::transform(kCommands, names.begin(), &Command::name);
  const auto nearest = nearest_name(name, names);
  throw config::SettingsError(
      name + " is not a command; " +
      (nearest ? "did you mean " + std::string(*nearest) + '?' : "see tokserve --help"));
}

int run(std::span<const std::string> arguments) {
  if (arguments.empty()) {
    print_usage(std::cerr);
    return EXIT_FAILURE;
  }
  const std::vector<std::string> words = without_texts(arguments);
  if (std::ranges::find(words, "--version") != words.end()) {
    std::cout << "tokserve " << version() << '\n';
    return EXIT_SUCCESS;
  }
  if (config::asks_for_help(arguments.first(1))) {
    print_usage(std::cout);
    return EXIT_SUCCESS;
  }

  const Command& command = command_named(arguments.front());
  if (!config::asks_for_help(words)) return command.run(arguments.subspan(1));
  std::cout << "Usage: tokserve " << command.name << ' ' << command.arguments << "\n\n"
            << command.summary << ".\n"
            << command.help();
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace tokserve::cli

int main(int argc, char** argv) {
  try {
    return tokserve::cli::run(std::vector<std::string>(argv + std::min(argc, 1), argv + argc));
  } catch (const tokserve::bulk::ClosedPipe&) {
    return EXIT_SUCCESS;  // Its reader has all that it wants, as with `| head`.
  } catch (const std::exception& error) {
    std::cerr << "tokserve: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
