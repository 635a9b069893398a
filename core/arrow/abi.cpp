#include "core/arrow/abi.hpp"

#include <system_error>

#include "base/errors.hpp"

namespace tokserve::core {
namespace {

template <typename Struct>
Owned<Struct> ask_stream(ArrowArrayStream& stream, int (*get)(ArrowArrayStream*, Struct*)) {
  Struct answer{};
  const int error = get(&stream, &answer);
  if (error == 0) return Owned<Struct>::take(answer);
  const char* const message = stream.get_last_error(&stream);
  throw InputError(message != nullptr ? message : std::generic_category().message(error));
}

}  // namespace

Owned<ArrowSchema> schema_of(ArrowArrayStream& stream) {
  return ask_stream(stream, stream.get_schema);
}

Owned<ArrowArray> next_of(ArrowArrayStream& stream) { return ask_stream(stream, stream.get_next); }

}  // namespace tokserve::core
