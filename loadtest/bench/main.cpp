#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <iomanip>
#include <iostream>

#include "loadtest/bench/measure.hpp"

namespace tokserve::loadtest {
namespace {

void print_json(const Measurement& result, const BenchOptions& options) {
  std::cout << std::setprecision(9) << R"({"bytes":)" << result.bytes << R"(,"tokens":)"
            << result.tokens << R"(,"seconds":)" << result.seconds << R"(,"checksum":)"
            << result.checksum;
  if (options.offsets) std::cout << R"(,"offsets_checksum":)" << result.offsets_checksum;
  if (options.memory) std::cout << R"(,"peak_bytes":)" << result.peak_bytes;
  std::cout << "}\n";
}

void print_text(const Measurement& result, const BenchOptions& options) {
  const double megabytes = static_cast<double>(result.bytes) / 1e6;
  std::cout << std::fixed << std::setprecision(1) << megabytes / result.seconds << " MB/s over "
            << megabytes << " MB and " << result.tokens << " tokens, checksum " << result.checksum;
  if (options.memory)
    std::cout << ", peak " << static_cast<double>(result.peak_bytes) / 1e6 << " MB";
  std::cout << '\n';
}

}  // namespace
}  // namespace tokserve::loadtest

int main(int argc, char** argv) {
  tokserve::loadtest::BenchOptions options;
  bool json = false;
  CLI::App app("Times the server's encode path on one thread, without special tokens.");
  app.footer("TOKSERVE_KERNEL and TOKSERVE_CACHE_BYTES apply as they do to the server.");
  app.add_option("--model", options.model, "A folder or a tokenizer.json")->required();
  app.add_option("--corpus", options.corpus, R"(A file with a {"text": ...} on each line)")
      ->required();
  app.add_flag("--offsets", options.offsets, "Compute offsets and word ids too");
  app.add_option("--max-length", options.max_length, "Truncate each document to so many tokens");
  app.add_flag("--memory", options.memory, "Report the peak of the memory that encoding takes");
  app.add_flag("--json", json, "Print JSON");
  CLI11_PARSE(app, argc, argv);

  try {
    const auto print = json ? tokserve::loadtest::print_json : tokserve::loadtest::print_text;
    print(tokserve::loadtest::measure(options), options);
  } catch (const std::exception& error) {
    std::cerr << "tokserve-bench: " << error.what() << '\n';
    return 1;
  }
}
