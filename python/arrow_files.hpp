#pragma once

#include <memory>

#include "bulk/arrow/arrow_library.hpp"

namespace tokserve::python {

// pyarrow, through the package's _arrow_*.py, which are imported when they are first needed. Its
// calls take the interpreter lock, so no thread may hold that while it waits for them.
[[nodiscard]] std::unique_ptr<bulk::ArrowLibrary> make_pyarrow_library();

}  // namespace tokserve::python
