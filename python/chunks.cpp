#include "python/chunks.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "core/chunking/chunk_task.hpp"
#include "python/arguments.hpp"
#include "python/call.hpp"
#include "python/lists.hpp"
#include "python/texts.hpp"

namespace tokserve::python {
namespace {

std::optional<std::size_t> read_optional_number(nb::handle value, const std::string& name) {
  return value.is_none() ? std::nullopt : std::optional(read_whole_number(value, name));
}

nb::object lists_of_chunks(const core::ChunkRequest& request, const core::ChunkedTexts& result) {
  nb::list texts;
  SignalChecks checks;
  std::size_t next = 0;
  const tokenizers::TokenId* next_ids = result.ids.data();
  for (std::size_t row = 0; row < request.texts.size(); ++row) {
    nb::list chunks;
    for (; next < result.text_ends[row]; ++next) {
      const auto& [bytes, offset, count] = result.chunks[next];
      nb::object ids = nb::none();
      if (request.return_input_ids) {
        ids = list_of_ids({next_ids, count});
        next_ids += count;
      }
      const std::string_view text = request.texts[row].substr(bytes.start, bytes.end - bytes.start);
      chunks.append(nb::make_tuple(make_string(text), offset.start, offset.end, count, ids));
      checks.after(1 + count);
    }
    if (!request.is_batch) return chunks;
    texts.append(chunks);
  }
  return texts;
}

}  // namespace

nb::object chunk(const Engine& engine, nb::handle text, const nb::dict& options,
                 nb::handle max_tokens, nb::handle overlap_tokens, nb::handle prefix,
                 nb::handle max_chunks, bool return_input_ids) {
  tokenizers::BatchInput input;
  Texts texts(text, nb::none());
  texts.read(input);
  for (std::size_t row = 0; row < input.samples.size(); ++row) {
    if (!input.samples[row].second) continue;
    throw InputError(indexed("text", row) + " must be a string, not a pair", indexed("text", row));
  }
  const std::string start = prefix.is_none() ? "" : read_string(prefix, "prefix");
  core::ChunkRequest request{
      .model = engine.model.get(),
      .options = read_options(options, engine.model->defaults()),
      .texts = {},
      .is_batch = texts.is_batch(),
      .prefix = start,
      .max_tokens = read_optional_number(max_tokens, "max_tokens"),
      .overlap_tokens = read_optional_number(overlap_tokens, "overlap_tokens").value_or(0),
      .max_chunks = read_optional_number(max_chunks, "max_chunks"),
      .return_input_ids = return_input_ids};

  Call call(engine);
  call.run_unlocked(SIZE_MAX, [&] {
    texts.convert(call);
    request.texts = input.texts;
    call.tasks().chunk.run(request, kNoLimits, call);
  });
  return lists_of_chunks(request, call.tasks().chunk.result());
}

}  // namespace tokserve::python
