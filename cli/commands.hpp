#pragma once

#include <span>
#include <string>

#include "cli/command.hpp"

// The commands of the program. Each takes the arguments after its name and returns the exit code.
// What it throws is printed as one line.
namespace tokserve::cli {

int serve_command(std::span<const std::string> arguments);
int encode_command(std::span<const std::string> arguments, bulk::ArrowLibrary* arrow);
int decode_command(std::span<const std::string> arguments, bulk::ArrowLibrary* arrow);
int chunk_command(std::span<const std::string> arguments, bulk::ArrowLibrary* arrow);
int pull_command(std::span<const std::string> flags);
int prune_command(std::span<const std::string> arguments);
int healthcheck_command(std::span<const std::string> flags);

// What --help prints below a command's usage and summary.
[[nodiscard]] std::string serve_help();
[[nodiscard]] std::string encode_help();
[[nodiscard]] std::string decode_help();
[[nodiscard]] std::string chunk_help();
[[nodiscard]] std::string pull_help();
[[nodiscard]] std::string prune_help();
[[nodiscard]] std::string healthcheck_help();

}  // namespace tokserve::cli
