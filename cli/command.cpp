#include "cli/command.hpp"

#include <algorithm>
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
#include "config/read_settings.hpp"

namespace tokserve::cli {
namespace {

// Without the texts that encode is given, since "--help" is a fine text.
std::vector<std::string> without_texts(std::span<const std::string> arguments) {
  std::vector<std::string> others;
  for (std::size_t i = 0; i < arguments.size() && arguments[i] != "--"; ++i) {
    others.push_back(arguments[i]);
    if (arguments[i] == "--text" || arguments[i] == "--text-pair") ++i;
  }
  return others;
}

void print_usage(std::span<const Command> commands, std::ostream& out) {
  out << "Usage: tokserve COMMAND [FLAGS]\n\nCommands:\n";
  for (const Command& command : commands) {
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

const Command& command_named(std::span<const Command> commands, const std::string& name) {
  const auto command = std::ranges::find(commands, name, &Command::name);
  if (command != commands.end()) return *command;

  std::vector<std::string_view> names(commands.size());
  std::ranges::transform(commands, names.begin(), &Command::name);
  const auto nearest = nearest_name(name, names);
  throw config::SettingsError(
      name + " is not a command; " +
      (nearest ? "did you mean " + std::string(*nearest) + '?' : "see tokserve --help"));
}

int dispatch(std::span<const Command> commands, std::span<const std::string> arguments) {
  if (arguments.empty()) {
    print_usage(commands, std::cerr);
    return EXIT_FAILURE;
  }
  const std::vector<std::string> words = without_texts(arguments);
  if (std::ranges::find(words, "--version") != words.end()) {
    std::cout << "tokserve " << version() << '\n';
    return EXIT_SUCCESS;
  }
  if (config::asks_for_help(arguments.first(1))) {
    print_usage(commands, std::cout);
    return EXIT_SUCCESS;
  }

  const Command& command = command_named(commands, arguments.front());
  if (!config::asks_for_help(words)) return command.run(arguments.subspan(1));
  std::cout << "Usage: tokserve " << command.name << ' ' << command.arguments << "\n\n"
            << command.summary << ".\n"
            << command.help();
  return EXIT_SUCCESS;
}

}  // namespace

int run_program(std::span<const Command> commands, std::span<const std::string> arguments) {
  try {
    return dispatch(commands, arguments);
  } catch (const bulk::ClosedPipe&) {
    return EXIT_SUCCESS;  // Its reader has all that it wants, as with `| head`.
  } catch (const std::exception& error) {
    std::cerr << "tokserve: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}

}  // namespace tokserve::cli
