#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace tokserve::loadtest {

struct BenchOptions {
  std::string model;
  std::string corpus;
  bool offsets = false;
  bool memory = false;
  std::size_t max_length = 0;  // Documents are truncated to so many tokens, unless it is 0.
};

// Of the timed documents.
struct Measurement {
  std::size_t bytes = 0;
  std::size_t tokens = 0;
  double seconds = 0;
  std::uint32_t checksum = 0;
  std::uint32_t offsets_checksum = 0;
  std::size_t peak_bytes = 0;  // Above the loaded model and corpus; with BenchOptions::memory.
};

// Encodes the first tenth of the corpus to warm up, then times the rest, once.
// The kernel and the size of the word cache come from the server's own variables.
[[nodiscard]] Measurement measure(const BenchOptions& options);

}  // namespace tokserve::loadtest
