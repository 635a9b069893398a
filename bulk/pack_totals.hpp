#pragma once

#include <cstdint>

namespace tokserve::bulk {

struct PackTotals {
  std::uint64_t rows = 0;
  std::uint64_t room = 0;             // In tokens, if all rows were full.
  std::uint64_t split_documents = 0;  // That lie in several rows.
};

}  // namespace tokserve::bulk
