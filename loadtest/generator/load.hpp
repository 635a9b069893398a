#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "loadtest/generator/client.hpp"
#include "loadtest/generator/exchange.hpp"

namespace tokserve::loadtest {

struct LoadPlan {
  std::uint16_t port = 8080;
  std::size_t connections = 32;
  std::size_t count = 0;  // Requests to send. With 0, `seconds` decides.
  double seconds = 10;
  double rate = 0;      // Requests a second. With 0, a connection sends as soon as it is free.
  bool retry = false;   // Sends a shed request again after its Retry-After.
  bool spin = false;    // Never sleeps while it waits for answers.
  bool skim = false;    // Checks only the length of an answer in chunks.
  double timeout = 60;  // Seconds without any final outcome, after which open requests are lost.
};

struct LoadReport {
  double seconds = 0;
  std::map<Outcome, std::size_t> outcomes;
  std::size_t unsent = 0;  // Planned at a fixed rate, but no connection came free in time.
  std::size_t first_wrong_line = 0;
  // Of right answers, in order of size. At a fixed rate they count from the planned time, so a
  // server that stalls cannot hide it by holding up the requests that would have shown it.
  std::vector<float> latencies_ms;

  [[nodiscard]] std::size_t count(Outcome outcome) const;
  [[nodiscard]] std::size_t errors() const;  // All that was neither right nor shed.
  [[nodiscard]] double percentile_ms(double percent) const;
};

// Goes round the exchanges on the calling thread. A connection that is refused is not tried again,
// so the run ends soon after the server does.
[[nodiscard]] LoadReport run_load(const LoadPlan& plan, std::span<Exchange> exchanges);

}  // namespace tokserve::loadtest
