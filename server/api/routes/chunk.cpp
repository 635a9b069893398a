#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "core/chunking/chunk_json.hpp"
#include "core/chunking/chunk_task.hpp"
#include "core/json/fields.hpp"
#include "core/option_table.hpp"
#include "server/api/answer_stream.hpp"
#include "server/api/call.hpp"
#include "server/api/native/options.hpp"
#include "server/api/routes/native_routes.hpp"

namespace tokserve::api {
namespace {

const std::vector<std::string_view>& chunk_fields() {
  static const std::vector<std::string_view> kFields = [] {
    std::vector<std::string_view> fields = {"model", "text", "offset_unit"};
    for (const auto& option : core::chunk_option_table()) fields.push_back(option.name);
    for (const core::Option& option : core::option_table()) {
      if (option.group == core::OptionGroup::kReading) fields.push_back(option.name);
    }
    return fields;
  }();
  return kFields;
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
  core::check_fields_are_known(body, chunk_fields());
  request.model = &models.find(core::read_optional_string("model", body));
  request.options = request.model->defaults();
  read_known_options(body, request.options);
  read_chunk_texts(body, limits.max_batch, request);
  request.chunking = {};
  read_known_options(body, request.chunking);
}

std::size_t likely_answer_bytes(const core::ChunkedTexts& result) noexcept {
  constexpr std::size_t kBytesPerId = 6;
  constexpr std::size_t kBytesAroundText = 64;
  std::size_t bytes = result.ids.size() * kBytesPerId;
  for (const core::ChunkedTexts::Chunk& chunk : result.chunks) {
    bytes += chunk.bytes.end - chunk.bytes.start + kBytesAroundText;
    for (std::size_t i = 0; i < chunk.heading_count; ++i) {
      bytes += result.headings[chunk.first_heading + i].size();
    }
  }
  return bytes;
}

void write_chunks(const core::ChunkRequest& request, const core::ChunkedTexts& result,
                  AnswerStream& out) {
  out.text(request.is_batch ? R"({"chunks":[)" : R"({"chunks":)");
  for (std::size_t row = 0; row < request.texts.size(); ++row) {
    out.text(row == 0 ? "[" : ",[");
    result.for_each_chunk(request, row, [&](const core::ChunkView& chunk) {
      out.text("{");
      core::write_chunk_fields(out, chunk);
      out.text("},");
      out.wrote(4);
    });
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
    const std::optional<std::string>& prefix = request_.chunking.prefix;
    return task_.allocated_bytes() + (prefix ? prefix->capacity() : 0) +
           request_.texts.capacity() * sizeof(std::string_view);
  }

  core::ChunkRequest request_;
  core::ChunkTask task_;
};

}  // namespace

std::unique_ptr<Handler> make_chunk_handler() { return std::make_unique<ChunkHandler>(); }

}  // namespace tokserve::api
