#pragma once

#include <span>
#include <string>

// The commands of the program. Each takes the arguments after its name and returns the exit code.
// What it throws is printed as one line.
namespace tokserve {

int serve_command(std::span<const std::string> flags);
int healthcheck_command(std::span<const std::string> flags);

}  // namespace tokserve
