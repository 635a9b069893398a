#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <variant>

#include "config/settings.hpp"

// The process's log. Any thread may write to it. Never put a user's text in it.
namespace tokserve::log {

struct Field {
  std::string_view name;
  std::variant<std::monostate, std::string_view, std::uint64_t>
      value;  // Without one it is left out.
};

// Sends the log to standard error for as long as it lives; without one, nothing is logged.
// A thread of its own does the writing, so a stalled reader costs lines and never requests.
// There may be one at a time.
class Sink {
 public:
  Sink(config::LogLevel level, config::LogFormat format);
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  ~Sink();  // Writes what is still queued, so it waits for a stalled reader.
};

// Changes the level of the Sink, if there is one.
void set_level(config::LogLevel level) noexcept;

// How many lines the Sink has dropped because its reader was too far behind.
[[nodiscard]] std::uint64_t dropped_lines();

// Whatever they hold, the message and the fields take one line.
void write(config::LogLevel level, std::string_view message,
           std::initializer_list<Field> fields = {}) noexcept;

}  // namespace tokserve::log
