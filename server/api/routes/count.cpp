#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "base/json_writer.hpp"
#include "core/encode_task.hpp"
#include "core/json/fields.hpp"
#include "core/option_table.hpp"
#include "server/api/call.hpp"
#include "server/api/dialects/openai_chat.hpp"
#include "server/api/native/request.hpp"
#include "server/api/routes/native_routes.hpp"

namespace tokserve::api {
namespace {

// Whether it is a field of /tokenize that cuts or pads its rows, or says what they hold.
bool is_row_field(std::string_view name) {
  constexpr std::size_t kLongestReturnField = 32;  // The name is quoted in the refusal.
  if (name.starts_with("return_")) return name.size() <= kLongestReturnField;
  const core::Option* option = core::find_option(name);
  return option != nullptr && !core::decides_tokens(option->group);
}

void refuse_row_fields(core::JsonValue body) {
  body.for_each_member([](std::string_view name, core::JsonValue value) {
    if (value.is_null() || !is_row_field(name)) return;
    const std::string field(name);
    throw InputError(field + " is not for /count, which only counts whole texts; use /tokenize",
                     field);
  });
}

void write_row_counts(const tokenizers::EncodedBatch& batch, Output& out) {
  out.push_back('[');
  for (const tokenizers::EncodedBatch::Row& row : batch.rows()) {
    if (&row != batch.rows().begin()) out.push_back(',');
    append_number(out, batch.length(row));
  }
  out.push_back(']');
}

class CountHandler final : public Handler {
 public:
  void answer(Call& call) override {
    const config::Limits& limits = call.settings().limits;
    const core::JsonValue body = call.parse_body();
    if (body.member("messages") && !body.member("text") && !body.member("conversation")) {
      read_openai_chat(call, body, request_);
      if (const auto value = body.member("parse_control_tokens")) {
        request_.options.parse_control_tokens = core::read_boolean("parse_control_tokens", *value);
      }
    } else {
      refuse_row_fields(body);
      read_native_request(body, call.models(), limits, request_);
    }
    call.answer_for(*request_.model);
    const std::size_t total = task_.count(request_, call);
    Output& out = call.response().body;
    append(out, R"({"count":)");
    if (request_.is_batch) {
      write_row_counts(task_.result(), out);
    } else {
      append_number(out, total);
    }
    append(out, R"(,"total":)");
    append_number(out, total);
    out.push_back('}');
  }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept override {
    return task_.allocated_bytes() + request_.arena.allocated_bytes();
  }

 private:
  core::EncodeRequest request_;
  core::EncodeTask task_;
};

}  // namespace

std::unique_ptr<Handler> make_count_handler() { return std::make_unique<CountHandler>(); }

}  // namespace tokserve::api
