#include "core/arrow/encode_table.hpp"

#include "core/arrow/conversation_rows.hpp"
#include "core/arrow/rows.hpp"
#include "core/arrow/text_rows.hpp"

namespace tokserve::core {
namespace {

ArrowRows encode_rows_of(const TableRequest& request, const ArrowRows::Layout& layout,
                         SpreadingContext& context) {
  return request.type->find("conversation") ? encode_conversation_rows(request, layout, context)
                                            : encode_text_rows(request, layout, context);
}

// A table is encoded in parts, none of which knows the longest row, so a first pass finds it.
void settle_longest(TableRequest& request, SpreadingContext& context) {
  using Strategy = tokenizers::Padding::Strategy;
  tokenizers::Padding& padding = request.plan.padding;
  if (padding.strategy != Strategy::kLongest) return;
  padding.strategy = Strategy::kNone;
  padding.length = encode_rows_of(request, {}, context).longest_first_window();
  padding.strategy = Strategy::kFixed;
}

}  // namespace

std::vector<ArrowData> encode_table(TableRequest request, SpreadingContext& context) {
  settle_longest(request, context);
  ArrowRows::Layout layout{{}, request.returns_errors};
  for (const Column& column : kColumns) {
    if (column.is_wanted(request.options)) layout.columns.push_back(&column);
  }
  return encode_rows_of(request, layout, context).finish();
}

}  // namespace tokserve::core
