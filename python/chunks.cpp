#include "python/chunks.hpp"

#include <cstddef>
#include <cstdint>
#include <string>

#include "base/errors.hpp"
#include "core/chunking/chunk_task.hpp"
#include "python/arguments.hpp"
#include "python/call.hpp"
#include "python/lists.hpp"
#include "python/texts.hpp"

namespace tokserve::python {
namespace {

nb::object tuple_of_chunk(const core::ChunkView& chunk) {
  nb::object headings = nb::none();
  if (chunk.headings) {
    nb::list path;
    for (const std::string& heading : *chunk.headings) path.append(make_string(heading));
    headings = path;
  }
  const nb::object ids = chunk.ids ? list_of_ids(*chunk.ids) : nb::none();
  return nb::make_tuple(make_string(chunk.text), chunk.offset.start, chunk.offset.end, chunk.count,
                        ids, headings);
}

nb::object lists_of_chunks(const core::ChunkRequest& request, const core::ChunkedTexts& result) {
  nb::list texts;
  SignalChecks checks;
  for (std::size_t row = 0; row < request.texts.size(); ++row) {
    nb::list chunks;
    result.for_each_chunk(request, row, [&](const core::ChunkView& chunk) {
      chunks.append(tuple_of_chunk(chunk));
      checks.after(1 + chunk.count);
    });
    if (!request.is_batch) return chunks;
    texts.append(chunks);
  }
  return texts;
}

}  // namespace

nb::object chunk(const Engine& engine, nb::handle text, const nb::dict& options,
                 const nb::dict& chunking) {
  tokenizers::BatchInput input;
  Texts texts(text, nb::none());
  texts.read(input);
  for (std::size_t row = 0; row < input.samples.size(); ++row) {
    if (!input.samples[row].second) continue;
    throw InputError(indexed("text", row) + " must be a string, not a pair", indexed("text", row));
  }
  core::ChunkRequest request{.model = engine.model.get(),
                             .options = read_options(options, engine.model->defaults()),
                             .texts = {},
                             .is_batch = texts.is_batch(),
                             .chunking = read_chunk_options(chunking)};

  Call call(engine);
  call.run_unlocked(SIZE_MAX, [&] {
    texts.convert(call);
    request.texts = input.texts;
    call.tasks().chunk.run(request, kNoLimits, call);
  });
  return lists_of_chunks(request, call.tasks().chunk.result());
}

}  // namespace tokserve::python
