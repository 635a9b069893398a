#include "cli/command.hpp"
#include "cli/commands.hpp"

namespace tokserve::cli {

std::vector<Command> bulk_commands(bulk::ArrowLibrary* arrow) {
  const auto with_arrow = [arrow](auto* command) {
    return [=](std::span<const std::string> arguments) { return command(arguments, arrow); };
  };
  return {
      {"encode", "--model SOURCE [FLAGS] [INPUT...]",
       "Tokenize a data set, or show a text's tokens", with_arrow(encode_command), encode_help},
      {"decode", "--model SOURCE [FLAGS] [INPUT... | ID...]", "Turn ids back into text",
       with_arrow(decode_command), decode_help},
      {"chunk", "--model SOURCE [FLAGS] [INPUT...]", "Cut documents into chunks that fit a model",
       with_arrow(chunk_command), chunk_help},
  };
}

}  // namespace tokserve::cli
