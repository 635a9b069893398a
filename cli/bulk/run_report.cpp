#include "cli/bulk/run_report.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "base/number_text.hpp"
#include "base/utf8.hpp"

namespace tokserve::cli {
namespace {

constexpr const char* kEraseLine = "\r\x1B[K";

double seconds_in(Clock::duration duration) noexcept {
  return std::max(std::chrono::duration<double>(duration).count(), 1e-9);
}

std::string speed_of(std::uint64_t bytes, Clock::duration took) {
  const double speed = static_cast<double>(bytes) / 1e6 / seconds_in(took);
  return with_decimals(speed, speed < 10 ? 1 : 0) + " MB/s";
}

std::string percent(double share) { return with_decimals(100 * share, 0) + '%'; }

// Rounded down, so that only full rows are 100%.
std::string fill_of(const bulk::BulkTotals& totals) {
  const std::uint64_t thousandths = bulk::scaled(1000, totals.tokens, totals.packed.room);
  return with_decimals(static_cast<double>(thousandths) / 10, 1) + '%';
}

}  // namespace

void ProgressBar::show(const bulk::BulkTotals& totals) {
  if (!is_shown_) return;
  const Clock::time_point now = Clock::now();
  if (now < next_drawing_) return;
  next_drawing_ = now + std::chrono::milliseconds{100};

  std::string line = kEraseLine + std::string(label_) + ' ';
  std::string left;
  if (stored_bytes_ > 0 && totals.stored_bytes > 0) {
    constexpr std::size_t kWidth = 16;
    const double done =
        static_cast<double>(totals.stored_bytes) / static_cast<double>(stored_bytes_);
    std::string bar(bulk::scaled(kWidth, totals.stored_bytes, stored_bytes_), '#');
    bar.resize(kWidth, '.');
    line += '[' + bar + "] " + percent(done) + ' ';
    left = ", " + with_decimals(seconds_in(now - start_) * (1 - done) / done, 0) + " s left";
  }
  line += counted(totals.records, "document") + ", " + speed_of(totals.text_bytes, now - start_);
  std::fputs((line + left).c_str(), stderr);
  is_drawn_ = true;
}

void ProgressBar::erase() noexcept {
  if (is_drawn_) std::fputs(kEraseLine, stderr);
  is_drawn_ = false;
}

// A file's name may hold anything.
void print_note(std::string_view line) {
  std::string shown = utf8::repair(line);
  std::ranges::replace_if(shown, [](char letter) { return utf8::byte(letter) < ' '; }, '?');
  std::fputs(("tokserve: " + shown + '\n').c_str(), stderr);
}

std::string closing_line(const bulk::BulkTotals& totals, std::string_view row_noun,
                         Clock::duration took) {
  std::string line = counted(totals.records, "document") + ", ";
  if (totals.packed.rows > 0) {
    line += counted(totals.packed.rows, "row") + " (" + fill_of(totals) + " full), ";
  } else if (totals.rows != totals.records || row_noun != "row") {
    line += counted(totals.rows, row_noun) + ", ";
  }
  line += counted(totals.tokens, "token") + " in " + with_decimals(seconds_in(took), 2) + " s, " +
          speed_of(totals.text_bytes, took) + "; waited " +
          percent(seconds_in(totals.idle.for_input) / seconds_in(took)) + " on input and " +
          percent(seconds_in(totals.idle.for_output) / seconds_in(took)) + " on output";
  if (totals.packed.split_documents > 0) {
    line += "; split " + counted(totals.packed.split_documents, "document") + " over rows";
  }
  if (totals.truncated_records > 0) line += "; " + truncation_note(totals);
  if (totals.without_assistant > 0) {
    line += "; " + counted(totals.without_assistant, "record") + " had no assistant turn to label";
  }
  if (totals.blank_records > 0)
    line += "; passed over " + counted(totals.blank_records, "blank line");
  if (totals.bad_records > 0) line += "; skipped " + counted(totals.bad_records, "bad record");
  if (totals.bad_lines > totals.bad_records) line += " of " + counted(totals.bad_lines, "line");
  return line;
}

std::string truncation_note(const bulk::BulkTotals& totals) {
  std::string note = "truncated " + counted(totals.truncated_records, "record");
  if (totals.unlabelled_by_truncation == 0) return note;
  return note + ", which left " + with_commas(totals.unlabelled_by_truncation) + " without a label";
}

}  // namespace tokserve::cli
