#pragma once

#include <nanobind/nanobind.h>

namespace tokserve::python {

// Runs a bulk command as the program would, but with pyarrow, and returns its exit code. The
// arguments are bytes. It takes the process over, which should end next.
[[nodiscard]] int run_command(const nanobind::list& arguments);

}  // namespace tokserve::python
