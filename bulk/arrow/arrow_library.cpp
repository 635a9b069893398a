#include "bulk/arrow/arrow_library.hpp"

#include "base/errors.hpp"
#include "bulk/file_handle.hpp"

namespace tokserve::bulk {

ArrowLibrary& require_arrow(ArrowLibrary* library, std::string_view file) {
  const std::string needs = std::string(file) + ": Parquet and Arrow need pyarrow, ";
  const std::string install = "pip install 'tokserve[parquet]'";
  if (library == nullptr) {
    throw BulkError(needs + "which this program lacks; use the tokserve command that comes with " +
                    install);
  }
  try {
    library->load();
  } catch (const InputError& error) {
    throw BulkError(needs + "which cannot be imported (" + error.what() + "); run " + install);
  }
  return *library;
}

}  // namespace tokserve::bulk
