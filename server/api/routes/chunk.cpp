#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "base/errors.hpp"
#include "core/chunking/chunk_task.hpp"
#include "core/json/fields.hpp"
#include "server/api/answer_stream.hpp"
#include "server/api/call.hpp"
#include "server/api/native/options.hpp"
#include "server/api/routes/native_routes.hpp"

namespace tokserve::api {
namespace {

constexpr auto kChunkFields = std::to_array<std::string_view>(
    {"model", "text", "max_tokens", "overlap_tokens", "prefix", "max_chunks", "return_input_ids",
     "add_special_tokens", "split_special_tokens", "add_prefix_space", "offset_unit"});
// From this one on they are options, as /tokenize has them.
constexpr std::span kOwnChunkFields(kChunkFields.begin(),
                                    std::ranges::find(kChunkFields, "add_special_tokens"));

std::optional<std::size_t> read_optional_number(std::string_view field, core::JsonValue object) {
  const std::optional<core::JsonValue> value = object.member(field);
  return value ? std::optional(core::read_whole_number(field, *value)) : std::nullopt;
}

void read_chunk_texts(core::JsonValue body, std::size_t max_batch, core::ChunkRequest& request) {
  const std::optional<core::JsonValue> text = body.member("text");
  if (!text) throw InputError(ErrorCause::kMissingField, "text is required", "text");
  request.texts.clear();
  request.is_batch = text->is_list();
  if (const auto single = text->string()) return request.texts.push_back(*single);
  if (!request.is_batch) core::refuse_value("text", "a string or a list", *text);

  core::check_batch_size("text", *text, max_batch);
  text->for_each_element([&](core::JsonValue row) {
    const std::optional<std::string_view> string = row.string();
    if (!string) core::refuse_value(core::indexed("text", request.texts.size()), "a string", row);
    request.texts.push_back(*string);
  });
}

void read_chunk_request(core::JsonValue body, const core::ModelSet& models,
                        const config::Limits& limits, core::ChunkRequest& request) {
  core::check_fields_are_known(body, kChunkFields);
  request.model = &models.find(core::read_optional_string("model", body));
  request.options = request.model->defaults();
  read_options(body, kOwnChunkFields, request.options);

  read_chunk_texts(body, limits.max_batch, request);
  request.prefix = core::read_optional_string("prefix", body).value_or("");
  request.max_tokens = read_optional_number("max_tokens", body);
  request.overlap_tokens = read_optional_number("overlap_tokens", body).value_or(0);
  request.max_chunks = read_optional_number("max_chunks", body);
  request.return_input_ids = core::is_switched_on("return_input_ids", body);
}

std::size_t likely_answer_bytes(const core::ChunkedTexts& result) noexcept {
  constexpr std::size_t kBytesPerId = 6;
  constexpr std::size_t kBytesAroundText = 64;
  std::size_t bytes = result.ids.size() * kBytesPerId;
  for (const core::ChunkedTexts::Chunk& chunk : result.chunks) {
    bytes += chunk.bytes.end - chunk.bytes.start + kBytesAroundText;
  }
  return bytes;
}

void write_chunks(const core::ChunkRequest& request, const core::ChunkedTexts& result,
                  AnswerStream& out) {
  out.text(request.is_batch ? R"({"chunks":[)" : R"({"chunks":)");
  std::size_t next_chunk = 0;
  std::size_t next_id = 0;
  for (std::size_t row = 0; row < request.texts.size(); ++row) {
    out.text(row == 0 ? "[" : ",[");
    while (next_chunk < result.text_ends[row]) {
      const auto& [bytes, offset, count] = result.chunks[next_chunk++];
      out.text(R"({"text":)");
      out.string(request.texts[row].substr(bytes.start, bytes.end - bytes.start));
      out.text(R"(,"start":)");
      out.number(offset.start);
      out.text(R"(,"end":)");
      out.number(offset.end);
      out.text(R"(,"count":)");
      out.number(count);
      if (request.return_input_ids) {
        out.text(R"(,"input_ids":)");
        out.id_list({result.ids.data() + next_id, count});
        next_id += count;
      }
      out.text("},");
      out.wrote(4);
    }
    out.close_list();
    out.wrote(1);
  }
  out.text(request.is_batch ? "]}" : "}");
}

// Every chunk is found before any is written, since an error cannot follow a part of an answer.
class ChunkHandler final : public Handler {
  void answer(Call& call) override {
    const config::Limits& limits = call.settings().limits;
    read_chunk_request(call.parse_body(), call.models(), limits, request_);
    call.answer_for(*request_.model);
    const core::ChunkedTexts& result = task_.run(request_, limits, call);
    call.reserve_answer(likely_answer_bytes(result));
    call.move_to_worker_for(result.chunks.size() + result.ids.size());
    AnswerStream out(call);
    write_chunks(request_, result, out);
  }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept override {
    return task_.allocated_bytes() + request_.texts.capacity() * sizeof(std::string_view);
  }

  core::ChunkRequest request_;
  core::ChunkTask task_;
};

}  // namespace

std::unique_ptr<Handler> make_chunk_handler() { return std::make_unique<ChunkHandler>(); }

}  // namespace tokserve::api
