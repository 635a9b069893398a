#include "bulk/row_reader.hpp"

#include "base/errors.hpp"
#include "bulk/arrow/arrow_rows.hpp"
#include "bulk/record_source.hpp"

namespace tokserve::bulk {

std::unique_ptr<RowReader> open_rows(const InputPart& part, const ReadOptions& options) {
  switch (part.file->binary_format.value_or(InputFormat::kLines)) {
    case InputFormat::kParquet:
    case InputFormat::kArrow: return open_arrow_rows(part, options);
    default: throw InputError("it has no rows");
  }
}

}  // namespace tokserve::bulk
