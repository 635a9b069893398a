#pragma once

#include "core/arrow/rows.hpp"
#include "core/arrow/table_request.hpp"
#include "core/calls/spreading_context.hpp"

namespace tokserve::core {

// Encodes a table of conversations. Reading and rendering are much of the work, so the helpers get
// whole rows.
[[nodiscard]] ArrowRows encode_conversation_rows(const TableRequest& table,
                                                 const ArrowRows::Layout& layout,
                                                 SpreadingContext& context);

}  // namespace tokserve::core
