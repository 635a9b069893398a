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
#include "server/api/call.hpp"
#include "server/api/native/options.hpp"
#include "server/api/routes/chunk_writer.hpp"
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
  if (!text) throw InputError("text is required", "text");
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

void read_chunk_request(core::JsonValue body, const core::ModelSet& models, const config::Limits& limits,
                        core::ChunkRequest& request) {
  core::check_fields_are_known(body, kChunkFields);
  request.model = &models.find(core::read_optional_string("model", body));
  request.options = request.model->defaults();
  read_options(body, kOwnChunkFields, request.options);

  read_chunk_texts(body, limits.max_batch, request);
  request.prefix = core::read_optional_string("prefix", body).value_or("");
  request.max_tokens = read_optional_number("max_tokens", body);
  request.overlap_tokens = read_optional_number("overlap_tokens", body).value_or(0);
  request.max_chunks = read_optional_number("max_chunks", body);
  const std::optional<core::JsonValue> ids = body.member("return_input_ids");
  request.return_input_ids = ids && core::read_boolean("return_input_ids", *ids);
}

// Every chunk is found before any is written, since an error cannot follow a part of an answer.
class ChunkHandler final : public Handler {
 public:
  void start(Call& call) override {
    const config::Limits& limits = call.settings().limits;
    read_chunk_request(call.parse_body(), call.models(), limits, request_);
    task_.start(request_, limits, [&call](std::size_t bytes) { call.reserve(bytes); });
    is_chunked_ = false;
  }

  bool advance(Call& call, core::Slice& slice) override {
    if (!is_chunked_) {
      if (!task_.run(slice)) return false;
      is_chunked_ = true;
      writer_.start(request_, task_.result());
      call.reserve_answer(writer_.likely_bytes());
      if (call.needs_worker_for(task_.result().chunks.size() + task_.result().ids.size())) {
        return false;
      }
    }
    while (!writer_.step(call.response().body)) {
      if (call.should_pause(slice)) return false;
    }
    return true;
  }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept override {
    return task_.allocated_bytes() + request_.texts.capacity() * sizeof(std::string_view);
  }

 private:
  core::ChunkRequest request_;
  core::ChunkTask task_;
  ChunkWriter writer_;
  bool is_chunked_ = false;
};

}  // namespace

std::unique_ptr<Handler> make_chunk_handler() { return std::make_unique<ChunkHandler>(); }

}  // namespace tokserve::api
