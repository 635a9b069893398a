#include "python/command_line.hpp"

#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "python/arrow_files.hpp"

namespace tokserve::python {

int run_command(const nanobind::list& arguments) {
  std::vector<std::string> words;
  for (const nanobind::handle argument : arguments) {
    words.emplace_back(nanobind::cast<nanobind::bytes>(argument).c_str());
  }
  const std::unique_ptr<bulk::ArrowLibrary> pyarrow = make_pyarrow_library();
  const nanobind::gil_scoped_release unlocked;
  const int code = cli::run_program(cli::bulk_commands(pyarrow.get()), words);
  std::cout.flush();
  return code;
}

}  // namespace tokserve::python
