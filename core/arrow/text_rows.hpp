#pragma once

#include "core/arrow/rows.hpp"
#include "core/arrow/table_request.hpp"
#include "core/calls/call_context.hpp"

namespace tokserve::core {

// Encodes a table of texts, pairs or words where they lie, some megabytes at a time.
[[nodiscard]] ArrowRows encode_text_rows(const TableRequest& table, const ArrowRows::Layout& layout,
                                         CallContext& context);

}  // namespace tokserve::core
