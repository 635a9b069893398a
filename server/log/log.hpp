#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <variant>

#include "config/settings.hpp"

// The process's log. Any thread may write to it. Never put a user's text in it.
namespace tokserve {

struct LogField {
  std::string_view name;
  std::variant<std::string_view, std::uint64_t> value;
};

// Sends the log to standard error for as long as it lives; without one, nothing is logged.
// A thread of its own does the writing, so a stalled reader costs lines and never requests.
// There may be one at a time.
class LogOutput {
 public:
  LogOutput(LogLevel level, LogFormat format);
  LogOutput(const LogOutput&) = delete;
  LogOutput& operator=(const LogOutput&) = delete;
  ~LogOutput();  // Writes what is still queued, so it waits for a stalled reader.
};

// Changes the level of the LogOutput, if there is one.
void set_log_level(LogLevel level) noexcept;

// How many lines the LogOutput has dropped because its reader was too far behind.
[[nodiscard]] std::uint64_t dropped_log_lines();

// Whatever they hold, the message and the fields take one line.
void write_log(LogLevel level, std::string_view message,
               std::initializer_list<LogField> fields = {}) noexcept;

}  // namespace tokserve
