#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>

namespace tokserve::sources {

struct DownloadLimits {
  int attempts = 5;
  std::chrono::milliseconds first_pause{250};  // Each later one is twice as long.
  std::chrono::seconds retry_window{60};       // No attempt starts later after the first fault.
  std::chrono::seconds silence{20};            // While connecting, or in the middle of an answer.
  std::chrono::seconds whole_file{1800};
  std::size_t file_bytes = std::size_t{512} << 20;  // The largest tokenizers are some 35 MB.

  // For when there is something to fall back on, so that an outage delays a start but little.
  [[nodiscard]] DownloadLimits impatient() const {
    DownloadLimits limits = *this;
    limits.attempts = std::min(attempts, 2);
    limits.retry_window = std::min(retry_window, std::chrono::seconds{2});
    limits.silence = std::min(silence, std::chrono::seconds{5});
    return limits;
  }
};

}  // namespace tokserve::sources
