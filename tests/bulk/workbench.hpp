#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tests/support/temp_folder.hpp"

namespace tokserve::bulk {

struct ShellResult {
  int code;
  std::string out;
  std::string err;
};

// An empty folder in which shell scripts run. They have `tokserve`, and `encode`, `decode` and
// `chunk`, which name the tiny model.
class Workbench : public test::TempFolder {
 public:
  Workbench();

  [[nodiscard]] ShellResult run(const std::string& script) const;
  // Standard output. It throws unless the script succeeds.
  std::string output_of(const std::string& script) const;
  // Standard error. It throws unless the script fails with code 1.
  [[nodiscard]] std::string error_of(const std::string& script) const;

  [[nodiscard]] std::string read(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> names() const;  // Of its files, in order.

 private:
  test::TempFolder tools_;
};

[[nodiscard]] std::string zstd_of(std::string_view bytes);
// So many records of JSON Lines, each with its number as "id".
[[nodiscard]] std::string numbered_records(std::size_t count);

}  // namespace tokserve::bulk
