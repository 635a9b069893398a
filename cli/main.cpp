#include <algorithm>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/commands.hpp"

namespace tokserve::cli {
namespace {

std::vector<Command> all_commands() {
  std::vector<Command> commands = {
      {"serve", "--model [NAME=]SOURCE ... [FLAGS]", "Serve tokenizers over HTTP", serve_command,
       serve_help},
      {"pull", "[NAME=]SOURCE ... [FLAGS]", "Download and compile models into the cache",
       pull_command, pull_help},
      {"prune", "[FLAGS]", "Remove old downloads and compiled files from the cache", prune_command,
       prune_help},
      {"healthcheck", "[FLAGS]", "Exit with 0 if the server with these settings is ready, else 1",
       healthcheck_command, healthcheck_help},
  };
  const std::vector<Command> bulk = bulk_commands(nullptr);
  commands.insert(commands.begin() + 1, bulk.begin(), bulk.end());
  return commands;
}

}  // namespace
}  // namespace tokserve::cli

int main(int argc, char** argv) {
  return tokserve::cli::run_program(
      tokserve::cli::all_commands(),
      std::vector<std::string>(argv + std::min(argc, 1), argv + argc));
}
