#pragma once

#include <vector>

#include "core/arrow/data.hpp"
#include "core/arrow/table_request.hpp"
#include "core/calls/spreading_context.hpp"

namespace tokserve::core {

// Record batches with the columns that the options ask for, and a row for each row of the table or
// for each of its windows. A null text or conversation gives a null row. How the table is cut into
// batches changes no row. Throws InputError, or what the context throws.
[[nodiscard]] std::vector<ArrowData> encode_table(TableRequest request, SpreadingContext& context);

}  // namespace tokserve::core
