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
#include "core/bulk/file_handle.hpp"
#include "server/version.hpp"

namespace tokserve {
namespace {

struct Command {
  std::string_view name;
  std::string_view arguments;
  std::string_view summary;
  int (*run)(std::span<const std::string> flags);
  std::string (*help)();
};

std::string serve_help() {
  return R"(
Examples:
  tokserve serve --model google-bert/bert-base-uncased
  tokserve serve --model bert=./bert --model gpt2=openai-community/gpt2 --port 9000
  tokserve serve --config tokserve.json
)" + settings_help();
}

std::string pull_help() {
  return R"(
It takes the flags and variables of serve, and uses the models and the cache folder.

Examples:
  tokserve pull google-bert/bert-base-uncased openai-community/gpt2
  tokserve pull --cache-dir /var/cache/tokserve s3://bucket/tokenizer
  tokserve pull --config tokserve.json
)";
}

std::string healthcheck_help() {
  return R"(
It takes the flags and variables of serve, and uses the host and the port.

Examples:
  tokserve healthcheck --port 9000
  tokserve healthcheck --config tokserve.json
)";
}

constexpr auto kCommands = std::to_array<Command>({
    {"serve", "--model [NAME=]SOURCE ... [FLAGS]", "Serve tokenizers over HTTP", serve_command,
     serve_help},
    {"encode", "--model SOURCE [FLAGS] [INPUT...]", "Tokenize a data set, or show a text's tokens",
     encode_command, encode_help},
    {"decode", "--model SOURCE [FLAGS] [INPUT... | ID...]", "Turn ids back into text",
     decode_command, decode_help},
    {"pull", "[NAME=]SOURCE ... [FLAGS]", "Download and compile models into the cache",
     pull_command, pull_help},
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
  out << "\nRun tokserve COMMAND --help for its flags, or tokserve --version.\n";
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
  if (asks_for_help(arguments.first(1))) {
    print_usage(std::cout);
    return EXIT_SUCCESS;
  }

  const auto* command = std::ranges::find(kCommands, arguments.front(), &Command::name);
  if (command == kCommands.end()) {
    throw SettingsError(arguments.front() + " is not a command; see tokserve --help");
  }
  if (!asks_for_help(words)) return command->run(arguments.subspan(1));
  std::cout << "Usage: tokserve " << command->name << ' ' << command->arguments << "\n\n"
            << command->summary << ".\n"
            << command->help();
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace tokserve

int main(int argc, char** argv) {
  try {
    return tokserve::run(std::vector<std::string>(argv + std::min(argc, 1), argv + argc));
  } catch (const tokserve::ClosedPipe&) {
    return EXIT_SUCCESS;  // Its reader has all that it wants, as with `| head`.
  } catch (const std::exception& error) {
    std::cerr << "tokserve: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
