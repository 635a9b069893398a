#include "bulk/row_reader.hpp"

#include "base/errors.hpp"
#include "bulk/arrow/arrow_rows.hpp"
#include "bulk/record_source.hpp"
#include "bulk/token_rows.hpp"

namespace tokserve::bulk {

std::unique_ptr<RowReader> open_rows(const InputPart& part, const ReadOptions& options) {
  switch (part.file->binary_format.value_or(InputFormat::kLines)) {
    case InputFormat::kParquet:
    case InputFormat::kArrow: return open_arrow_rows(part, options);
    case InputFormat::kNpy:
    case InputFormat::kMegatron:
    case InputFormat::kDatatrove: return open_token_rows(part, options);
    default: throw InputError("it has no rows");
  }
}

}  // namespace tokserve::bulk
