#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/sizes.hpp"
#include "tokenizers/formats/rank_file_settings.hpp"
#include "tokenizers/kernels/kernel.hpp"

namespace tokserve::config {

// A setting cannot be used. The message is one line, and names the flag, variable or key.
class SettingsError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class LogLevel : std::uint8_t { kDebug, kInfo, kWarning, kError, kOff };
enum class LogFormat : std::uint8_t { kText, kJson };

struct ModelSettings {
  std::string name;  // Unique among the models.
  std::string source;
  std::size_t pool_size = 1;
  std::optional<std::size_t> model_max_length;  // In place of what the model's files say.
  std::string sha256;         // What the hash of its files must be, in lower-case hex. Or empty.
  std::string chat_template;  // In place of the model's own: Jinja, or a file's path. Or empty.
  // A JSON object of request options. Only the loader knows whether they are valid.
  std::string request_defaults = "{}";
  tokenizers::RankFileSettings rank_file = {};
  std::vector<std::string> aliases = {};  // Further names, which no other model has.

  bool operator==(const ModelSettings&) const = default;
};

struct Limits {
  std::size_t max_body_bytes = 32 * kMiB;
  std::size_t max_header_bytes = 32 * kKiB;
  std::size_t max_batch = 65'536;
  std::size_t max_output_tokens = 32'000'000;
  std::size_t max_queue = 1024;
  std::size_t max_inflight_bytes = kGiB;
  std::size_t max_connections = 10'000;
  std::chrono::milliseconds queue_timeout = std::chrono::seconds{10};
  std::chrono::milliseconds header_timeout = std::chrono::seconds{10};
  std::chrono::milliseconds body_timeout = std::chrono::seconds{60};
  std::chrono::milliseconds idle_timeout = std::chrono::seconds{75};
};

// Plain data. As read_settings() returns it, every value is in range and every default that
// depends on the machine is filled in. docs/settings.md says what each one means.
struct Settings {
  std::vector<ModelSettings> models;            // The first is the default.
  tokenizers::RankFileSettings rank_file = {};  // Already laid over those of the only model.

  std::string host = "127.0.0.1";
  std::uint16_t port = 8080;                  // 0 takes any free port.
  std::string api_key;                        // Empty if none is asked for.
  std::optional<std::uint16_t> metrics_port;  // It has /metrics alone, without the key.

  std::size_t workers = 1;
  std::size_t io_threads = 1;
  std::size_t pool_size = 1;              // Already copied to the models that set none.
  std::size_t inline_bytes = 128 * kKiB;  // 0 sends every request to the workers.
  std::size_t cache_bytes = 64 * kMiB;    // Of word caches, for each thread. 0 turns them off.
  std::size_t history_cache_bytes = 128 * kMiB;  // For all threads and models. 0 turns it off.
  tokenizers::Kernel kernel = tokenizers::Kernel::kScalar;  // This processor supports it.

  Limits limits;

  // Up to this size a body runs on its I/O thread, however busy that is.
  [[nodiscard]] std::size_t small_body_bytes() const noexcept {
    return std::min(inline_bytes, 16 * kKiB);
  }

  std::chrono::milliseconds drain_delay{0};
  std::chrono::milliseconds drain_timeout = std::chrono::seconds{25};
  std::chrono::milliseconds idle_release = std::chrono::seconds{30};  // 0 means never.

  LogLevel log_level = LogLevel::kInfo;
  LogFormat log_format = LogFormat::kText;
  bool access_log = false;

  std::filesystem::path cache_dir;  // For downloaded and compiled models. It may not exist yet.
  bool compiled_cache = true;
};

}  // namespace tokserve::config
