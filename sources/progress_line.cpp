#include "sources/progress_line.hpp"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <string>

namespace tokserve::sources {
namespace {

constexpr std::chrono::milliseconds kFirstDraw{500};
constexpr std::chrono::milliseconds kBetweenDraws{100};

std::string in_megabytes(std::size_t bytes) {
  const std::size_t tenths = bytes / 100'000;
  return std::to_string(tenths / 10) + "." + std::to_string(tenths % 10);
}

}  // namespace

void ProgressLine::show(std::size_t received_bytes, std::size_t expected_bytes, TimePoint now) {
  if (next_draw_ == TimePoint{}) next_draw_ = now + kFirstDraw;
  if (terminal_ == nullptr || now < next_draw_) return;
  next_draw_ = now + kBetweenDraws;

  std::string line = "downloading: " + in_megabytes(received_bytes);
  if (expected_bytes > received_bytes) line += " of " + in_megabytes(expected_bytes);
  line += " MB";
  width_ = std::max(width_, line.size());
  line.resize(width_, ' ');
  // The cursor goes back to the start, so that a log line in the meantime writes over this one.
  *terminal_ << line + '\r' << std::flush;
}

void ProgressLine::clear() {
  if (width_ > 0) *terminal_ << std::string(width_, ' ') + '\r' << std::flush;
  width_ = 0;
  next_draw_ = {};
}

std::ostream* terminal_for_progress() { return isatty(STDERR_FILENO) == 1 ? &std::cerr : nullptr; }

}  // namespace tokserve::sources
