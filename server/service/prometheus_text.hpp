#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

#include "base/output.hpp"
#include "core/runtime/histogram.hpp"

namespace tokserve::service {

// Writes Prometheus's text format. Samples belong to the metric that was last begun.
class PrometheusText {
 public:
  static constexpr std::string_view kContentType = "text/plain; version=0.0.4; charset=utf-8";

  struct Label {
    std::string_view name;
    std::string_view value;
  };
  using Labels = std::initializer_list<Label>;

  explicit PrometheusText(Output& out) noexcept : out_(out) {}

  // `type` is "counter", "gauge" or "histogram". The name must outlive the samples.
  PrometheusText& begin(std::string_view name, std::string_view type, std::string_view help);

  void sample(std::uint64_t value, Labels labels = {});
  void sample_seconds(double seconds);
  void histogram(const core::Histogram::Snapshot& snapshot, Labels labels = {});

 private:
  void write_series(std::string_view suffix, std::span<const Label> labels);

  Output& out_;
  std::string_view name_;
};

}  // namespace tokserve::service
