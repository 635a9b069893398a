#include "server/log/log.hpp"

#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include "base/json_writer.hpp"
#include "base/output.hpp"

namespace tokserve::log {
namespace {

constexpr std::size_t kQueuedLines = 4096;

struct Destination {
  std::atomic<config::LogLevel> level = config::LogLevel::kOff;
  std::shared_mutex mutex;  // For the rest, since an abandoned reload may log during shutdown.
  config::LogFormat format = config::LogFormat::kText;
  std::shared_ptr<spdlog::details::thread_pool> writer;
  std::shared_ptr<spdlog::logger> logger;
};

Destination& destination() {
  static Destination instance;
  return instance;
}

spdlog::level::level_enum to_spdlog(config::LogLevel level) noexcept {
  switch (level) {
    case config::LogLevel::kDebug: return spdlog::level::debug;
    case config::LogLevel::kInfo: return spdlog::level::info;
    case config::LogLevel::kWarning: return spdlog::level::warn;
    case config::LogLevel::kError: return spdlog::level::err;
    case config::LogLevel::kOff: break;
  }
  return spdlog::level::off;
}

void append_value(Output& line, const Field& field, config::LogFormat format) {
  const auto* text = std::get_if<std::string_view>(&field.value);
  if (text == nullptr) return append_number(line, std::get<std::uint64_t>(field.value));
  const bool is_one_word = !text->empty() && std::ranges::all_of(*text, [](char letter) {
    return letter > ' ' && letter <= '~' && letter != '"' && letter != '\\' && letter != '=';
  });
  if (format == config::LogFormat::kText && is_one_word) return append(line, *text);
  append_json_string(line, *text);
}

void append_text(Output& line, std::string_view message, std::initializer_list<Field> fields) {
  for (const char letter : message) {
    line.push_back(static_cast<unsigned char>(letter) < ' ' ? ' ' : letter);
  }
  for (const Field& field : fields) {
    if (std::holds_alternative<std::monostate>(field.value)) continue;
    line.push_back(' ');
    append(line, field.name);
    line.push_back('=');
    append_value(line, field, config::LogFormat::kText);
  }
}

void append_json(Output& line, std::string_view message, std::initializer_list<Field> fields) {
  append(line, R"("message":)");
  append_json_string(line, message);
  for (const Field& field : fields) {
    if (std::holds_alternative<std::monostate>(field.value)) continue;
    line.push_back(',');
    append_json_string(line, field.name);
    line.push_back(':');
    append_value(line, field, config::LogFormat::kJson);
  }
}

}  // namespace

Sink::Sink(config::LogLevel level, config::LogFormat format) {
  Destination& to = destination();
  const std::lock_guard lock(to.mutex);
  to.level = level;
  to.format = format;
  to.writer = std::make_shared<spdlog::details::thread_pool>(kQueuedLines, 1);
  to.logger = std::make_shared<spdlog::async_logger>(
      "tokserve", std::make_shared<spdlog::sinks::stderr_sink_mt>(), to.writer,
      spdlog::async_overflow_policy::overrun_oldest);
  to.logger->set_level(spdlog::level::debug);
  to.logger->set_pattern(format == config::LogFormat::kJson
                             ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})"
                             : "%Y-%m-%dT%H:%M:%S.%eZ %l %v",
                         spdlog::pattern_time_type::utc);
}

Sink::~Sink() {
  Destination& to = destination();
  to.level = config::LogLevel::kOff;
  const std::lock_guard lock(to.mutex);
  to.writer.reset();  // It waits for its thread, which uses the logger.
  to.logger.reset();
}

void set_level(config::LogLevel level) noexcept { destination().level = level; }

std::uint64_t dropped_lines() {
  Destination& to = destination();
  const std::shared_lock lock(to.mutex);
  return to.writer ? to.writer->overrun_counter() : 0;
}

void write(config::LogLevel level, std::string_view message,
           std::initializer_list<Field> fields) noexcept {
  Destination& to = destination();
  if (level < to.level) return;
  try {
    const std::shared_lock lock(to.mutex);
    if (!to.logger) return;
    Output line;
    (to.format == config::LogFormat::kJson ? append_json : append_text)(line, message, fields);
    to.logger->log(to_spdlog(level), spdlog::string_view_t(line.data(), line.size()));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): there is nowhere to say so.
  }
}

}  // namespace tokserve::log
