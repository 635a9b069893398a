#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tokserve::bulk {
class ArrowLibrary;
}

// The command line as a function, for the program and for the wheel's module.
namespace tokserve::cli {

struct Command {
  std::string_view name;
  std::string_view arguments;
  std::string_view summary;
  std::function<int(std::span<const std::string> flags)> run;
  std::string (*help)();
};

// Those that read and write data sets. Without `arrow` they refuse Parquet and Arrow files.
[[nodiscard]] std::vector<Command> bulk_commands(bulk::ArrowLibrary* arrow);

// Runs the command that the first argument names, prints any error, and returns the exit code. It
// changes how the process takes signals and allocates memory, so the process should end next.
[[nodiscard]] int run_program(std::span<const Command> commands,
                              std::span<const std::string> arguments);

}  // namespace tokserve::cli
