#include "config/setting_table.hpp"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <limits>

#include "config/special_tokens.hpp"
#include "config/values.hpp"

namespace tokserve::config {
namespace {

using std::chrono::milliseconds;

constexpr std::size_t kLastPort = 65'535;
constexpr std::size_t kMostThreads = 1024;
constexpr std::size_t kMostItems = std::numeric_limits<std::int32_t>::max();
// The engine keeps offsets in 32 bits, and takes texts below 1 GiB.
constexpr std::size_t kMostBodyBytes = kGiB;
constexpr std::size_t kAnySize = std::numeric_limits<std::size_t>::max();

template <typename Number>
Setting count(std::string_view name, Number& field, std::size_t least, std::size_t most,
              std::string_view help) {
  return {name, "N", field == 0 ? "" : std::to_string(field), help,
          [&field, least, most](std::string_view text) {
            field = static_cast<Number>(parse_count(text, least, most));
          }};
}

Setting size(std::string_view name, std::size_t& field, std::size_t least, std::size_t most,
             std::string_view help) {
  return {name, "SIZE", format_size(field), help, [&field, least, most](std::string_view text) {
            field = parse_size(text);
            if (field < least) throw BadValue("at least " + format_size(least), text);
            if (field > most) throw BadValue("at most " + format_size(most), text);
          }};
}

Setting delay(std::string_view name, milliseconds& field, std::string_view help) {
  return {name, "TIME", format_duration(field), help,
          [&field](std::string_view text) { field = parse_duration(text); }};
}

Setting timeout(std::string_view name, milliseconds& field, std::string_view help) {
  return {name, "TIME", format_duration(field), help, [&field](std::string_view text) {
            field = parse_duration(text);
            if (field == milliseconds::zero()) throw BadValue("longer than 0", text);
          }};
}

// `words` are in the order of the enumerators.
template <typename Enum>
Setting choice(std::string_view name, Enum& field, const std::vector<std::string>& words,
               std::string_view help) {
  std::string listed;
  for (const std::string& word : words) listed.append(listed.empty() ? "" : "|").append(word);
  return {name, listed, words.at(static_cast<std::size_t>(field)), help,
          [&field, words, listed](std::string_view text) {
            const auto found = std::ranges::find(words, lower_case(text));
            if (found == words.end()) throw BadValue("one of " + listed, text);
            field = static_cast<Enum>(found - words.begin());
          }};
}

std::string not_empty(std::string_view text) {
  if (text.empty()) throw BadValue("must not be empty");
  return std::string(text);
}

// The messages never quote the key.
std::string checked_api_key(std::string_view key) {
  if (key.empty()) throw BadValue("gives an empty key");
  if (!std::ranges::all_of(key, [](unsigned char letter) { return std::isgraph(letter) != 0; })) {
    throw BadValue("must give one key of printable ASCII, without spaces");
  }
  return std::string(key);
}

tokenizers::Kernel parse_kernel(std::string_view text) {
  const std::string name = lower_case(text);
  if (name == "auto") return tokenizers::best_kernel();
  const auto kernel = tokenizers::kernel_named(name);
  if (!kernel) throw BadValue("one of auto|" + tokenizers::kernel_names(), text);
  if (!tokenizers::is_supported(*kernel))
    throw BadValue("asks for " + name + ", which this processor lacks");
  return *kernel;
}

}  // namespace

std::string Setting::key() const {
  std::string text(name);
  std::ranges::replace(text, '-', '_');
  return text;
}

std::string Setting::variable() const {
  std::string text = "TOKSERVE_" + key();
  for (char& letter : text) letter = static_cast<char>(std::toupper(letter));
  return text;
}

std::vector<Setting> setting_table(Settings& settings) {
  Limits& limits = settings.limits;
  return {
      {"host", "ADDRESS", settings.host, "The address to listen on",
       [&](std::string_view text) { settings.host = not_empty(text); }},
      count("port", settings.port, 0, kLastPort, "The port to listen on; 0 takes a free one"),
      {"metrics-port", "N", settings.metrics_port ? std::to_string(*settings.metrics_port) : "",
       "A second port, which has only /metrics and asks for no key",
       [&](std::string_view text) {
         settings.metrics_port = static_cast<std::uint16_t>(parse_count(text, 0, kLastPort));
       }},
      {"api-key", "KEY", "", "Ask clients for this bearer token",
       [&](std::string_view text) { settings.api_key = checked_api_key(text); }},
      {"api-key-file", "FILE", "", "Read the API key from this file",
       [&](std::string_view text) {
         settings.api_key = checked_api_key(trimmed(read_text_file(text)));
       }},
      {"cache-dir", "FOLDER", settings.cache_dir.string(),
       "Where downloaded and compiled models are kept",
       [&](std::string_view text) { settings.cache_dir = not_empty(text); }},
      {"compiled-cache", "on|off", "on",
       "Store a model's tables, so that it loads faster next time",
       [&](std::string_view text) { settings.compiled_cache = parse_switch(text); }},

      {"rank-encoding", "NAME", "", "The known encoding that a rank file is of",
       [&](std::string_view text) { settings.rank_file.encoding = not_empty(text); }},
      {"rank-pattern", "REGEX", "", "The pattern that splits text for a rank file",
       [&](std::string_view text) { settings.rank_file.pattern = not_empty(text); },
       /*keeps_spaces=*/true},
      {"rank-special-tokens", "JSON", "",
       "A rank file's special tokens and their ids, or a file of them",
       [&](std::string_view text) {
         settings.rank_file.special_tokens = parse_special_tokens(text);
       }},

      count("workers", settings.workers, 1, kMostThreads, "Threads for large requests"),
      count("io-threads", settings.io_threads, 1, kMostThreads,
            "Threads for connections and small requests"),
      count("pool-size", settings.pool_size, 1, kMostInstances,
            "Instances of each model (default: one for each thread)"),
      size("inline-bytes", settings.inline_bytes, 0, kAnySize,
           "Requests up to this size may skip the workers; 0 lets none"),
      size("cache-bytes", settings.cache_bytes, 0, kAnySize,
           "Word caches of each thread; 0 turns them off"),
      size("history-cache-bytes", settings.history_cache_bytes, 0, kAnySize,
           "What is kept of conversations, for when they are resent; 0 turns it off"),
      {"kernel", "auto|" + tokenizers::kernel_names(), "auto",
       "The instruction set that scans text",
       [&](std::string_view text) { settings.kernel = parse_kernel(text); }},

      size("max-body-bytes", limits.max_body_bytes, 1, kMostBodyBytes, "The largest request body"),
      size("max-header-bytes", limits.max_header_bytes, 256, 16 * kMiB,
           "The largest request header"),
      count("max-batch", limits.max_batch, 1, kMostItems, "The most texts in a request"),
      count("max-output-tokens", limits.max_output_tokens, 1, kMostItems,
            "The most tokens in an answer, padding included"),
      count("max-queue", limits.max_queue, 1, kMostItems, "The most requests that may wait"),
      size("max-inflight-bytes", limits.max_inflight_bytes, kKiB, kAnySize,
           "Memory for all requests under way"),
      count("max-connections", limits.max_connections, 1, kMostItems, "The most open connections"),
      timeout("queue-timeout", limits.queue_timeout, "How long a request may wait its turn"),
      timeout("header-timeout", limits.header_timeout, "How long a header may take to arrive"),
      timeout("body-timeout", limits.body_timeout, "How long a body may take to arrive"),
      timeout("idle-timeout", limits.idle_timeout, "How long a connection may stay unused"),

      delay("drain-delay", settings.drain_delay, "How long to go on accepting after SIGTERM"),
      delay("drain-timeout", settings.drain_timeout,
            "How long accepted requests may take to finish at shutdown"),
      delay("idle-release", settings.idle_release,
            "Give memory back after this much quiet; 0 never does"),

      choice("log-level", settings.log_level, {"debug", "info", "warning", "error", "off"},
             "The least severe level that is logged"),
      choice("log-format", settings.log_format, {"text", "json"}, "How log lines are written"),
      {"access-log", "", "", "Log a line for each request",
       [&](std::string_view text) { settings.access_log = parse_switch(text); }},
  };
}

}  // namespace tokserve::config
