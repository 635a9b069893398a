#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/clock.hpp"
#include "bulk/bulk_pipeline.hpp"

// What a run says on standard error.
namespace tokserve::cli {

// One line that is drawn over and over, and is gone afterwards. One thread may use it.
class ProgressBar {
 public:
  // `stored_bytes` is 0 if it is unknown.
  ProgressBar(bool is_shown, std::string_view label, std::uint64_t stored_bytes) noexcept
      : is_shown_(is_shown), label_(label), stored_bytes_(stored_bytes) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  void show(const bulk::BulkTotals& totals);
  void erase() noexcept;

 private:
  bool is_shown_;
  bool is_drawn_ = false;
  std::string_view label_;
  std::uint64_t stored_bytes_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_drawing_ = start_;
};

void print_note(std::string_view line);

[[nodiscard]] std::string closing_line(const bulk::BulkTotals& totals, std::string_view row_noun,
                                       Clock::duration took);
[[nodiscard]] std::string truncation_note(const bulk::BulkTotals& totals);  // A part of that line.

}  // namespace tokserve::cli
