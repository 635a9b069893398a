#include "server/service/prometheus_text.hpp"

#include <array>
#include <charconv>
#include <chrono>
#include <string>
#include <vector>

namespace tokserve::service {
namespace {

std::string spelled(double number) {
  std::array<char, 64> digits{};
  return {digits.data(),
          std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed).ptr};
}

void append_label_value(Output& out, std::string_view value) {
  for (const char letter : value) {
    if (letter == '\\' || letter == '"' || letter == '\n') out.push_back('\\');
    out.push_back(letter == '\n' ? 'n' : letter);
  }
}

}  // namespace

PrometheusText& PrometheusText::begin(std::string_view name, std::string_view type,
                                      std::string_view help) {
  name_ = name;
  for (const std::string_view piece : std::to_array<std::string_view>(
           {"# HELP ", name, " ", help, "\n# TYPE ", name, " ", type, "\n"})) {
    append(out_, piece);
  }
  return *this;
}

void PrometheusText::sample(std::uint64_t value, Labels labels) {
  write_series("", labels);
  append(out_, std::to_string(value) + '\n');
}

void PrometheusText::sample_seconds(double seconds) {
  write_series("", {});
  append(out_, spelled(seconds) + '\n');
}

void PrometheusText::histogram(const core::Histogram::Snapshot& snapshot, Labels labels) {
  const auto& bounds = core::Histogram::kBoundsInMicroseconds;
  std::uint64_t count = 0;
  for (std::size_t bucket = 0; bucket < core::Histogram::kBuckets; ++bucket) {
    const std::string bound =
        bucket < bounds.size() ? spelled(static_cast<double>(bounds[bucket]) / 1e6) : "+Inf";
    std::vector<Label> with_bound(labels);
    with_bound.push_back({"le", bound});
    count += snapshot.counts[bucket];
    write_series("_bucket", with_bound);
    append(out_, std::to_string(count) + '\n');
  }
  write_series("_sum", labels);
  append(out_, spelled(std::chrono::duration<double>(snapshot.sum).count()) + '\n');
  write_series("_count", labels);
  append(out_, std::to_string(count) + '\n');
}

void PrometheusText::write_series(std::string_view suffix, std::span<const Label> labels) {
  append(out_, name_);
  append(out_, suffix);
  for (const Label& label : labels) {
    out_.push_back(&label == &labels.front() ? '{' : ',');
    append(out_, label.name);
    append(out_, "=\"");
    append_label_value(out_, label.value);
    out_.push_back('"');
  }
  append(out_, labels.empty() ? " " : "} ");
}

}  // namespace tokserve::service
