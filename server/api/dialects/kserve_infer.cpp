// KServe's POST /v2/models/{name}/infer.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "base/json_writer.hpp"
#include "base/utf8.hpp"
#include "core/json/column_layout.hpp"
#include "core/json/fields.hpp"
#include "server/api/answer_stream.hpp"
#include "server/api/dialects/dialect_routes.hpp"
#include "server/api/dialects/encode_adapter.hpp"
#include "server/api/dialects/kserve.hpp"
#include "server/api/dialects/kserve_inputs.hpp"
#include "server/api/native/options.hpp"

namespace tokserve::api {
namespace {

using kserve::Tensor;

constexpr std::size_t kInt64Bytes = 8;

struct WantedTensor {
  Tensor tensor;
  bool is_binary;
};

void read_parameters(core::JsonValue body, const core::Model& model,
                     core::RequestOptions& options) {
  options = model.defaults();
  // As in every dialect, only the request can cut or pad its rows.
  options.truncation.reset();
  options.padding.reset();
  options.max_length = options.pad_to_multiple_of = options.stride = std::nullopt;
  options.return_overflowing_tokens = options.is_split_into_words = std::nullopt;
  if (const auto parameters = kserve::parameters_of(body)) read_known_options(*parameters, options);
  if (options.is_split_into_words == true) {
    throw InputError("is_split_into_words cannot be used, as a tensor holds whole texts");
  }
  // No tensor holds these.
  options.return_offsets_mapping = options.return_word_ids = options.return_tokens = false;

  if (kserve::parameter(body, "padding")) return;
  // The padding that is added here must not undo what max_length means when it stands alone.
  if (options.max_length && !options.truncation) {
    options.truncation = tokenizers::Truncation::Strategy::kLongestFirst;
  }
  // A model without a pad token can still answer with rows of one length.
  if (options.pad_token) options.padding = tokenizers::Padding::Strategy::kLongest;
}

void read_outputs(core::JsonValue body, std::vector<WantedTensor>& wanted) {
  const auto is_set = [](core::JsonValue owner, std::string_view name, bool fallback) {
    const std::optional<core::JsonValue> value = kserve::parameter(owner, name);
    return value ? core::read_boolean(name, *value) : fallback;
  };
  const bool all_binary = is_set(body, "binary_data_output", false);
  const std::optional<core::JsonValue> outputs = body.member("outputs");
  if (!outputs || outputs->size() == 0U) {
    wanted = {{Tensor::kInputIds, all_binary},
              {Tensor::kAttentionMask, all_binary},
              {Tensor::kTokenTypeIds, all_binary}};
    return;
  }
  if (!outputs->is_list()) core::refuse_value("outputs", "a list of tensors", *outputs);
  wanted.clear();
  outputs->for_each_element([&](core::JsonValue output) {
    const auto& names = kserve::kOutputNames;
    const auto* name = std::ranges::find(names, kserve::read_tensor_name("outputs", output));
    if (name == names.end()) {
      throw InputError("an output must be named input_ids, attention_mask or token_type_ids");
    }
    const auto tensor = static_cast<Tensor>(name - names.begin());
    if (std::ranges::find(wanted, tensor, &WantedTensor::tensor) != wanted.end()) {
      throw InputError("the output " + std::string(*name) + " is asked for twice");
    }
    wanted.push_back({tensor, is_set(output, "binary_data", all_binary)});
  });
}

core::RunNumbers numbers_of(Tensor tensor, const tokenizers::EncodedBatch& batch,
                            const tokenizers::Run& run) noexcept {
  if (tensor == Tensor::kInputIds) return core::columns::input_ids(batch, run);
  if (tensor == Tensor::kTokenTypeIds) return core::columns::token_type_ids(batch, run);
  return core::columns::attention_mask(batch, run);
}

void append_as_binary(Output& out, const core::RunNumbers& numbers, std::size_t count) {
  char* end = out.room(count * kInt64Bytes);
  for (std::size_t index = 0; index < count; ++index) {
    const std::uint64_t value = numbers[index];
    for (std::size_t i = 0; i < kInt64Bytes; ++i) *end++ = static_cast<char>(value >> (8 * i));
  }
  out.set_end(end);
}

class KserveInfer final : public EncodeAdapter {
 public:
  void answer(Call& call) override {
    const kserve::FramedBody body = kserve::split_body(call.request());
    binary_ = body.binary;
    answer_body(call, parser_.parse_body(body.json, call.settings().kernel, call.memory_guard()));
  }

 private:
  void read(Call& call, core::JsonValue body, core::EncodeRequest& request) override {
    request.model = &kserve::model_of_path(call);
    request.is_batch = true;
    read_parameters(body, *request.model, request.options);
    read_outputs(body, wanted_);
    id_ = core::read_optional_string("id", body);
    kserve::read_inputs(body, binary_, call.settings().limits.max_batch, request.input);
  }

  void write(Call& call, AnswerStream& out) override {
    check_row_lengths();
    if (std::ranges::any_of(wanted_, &WantedTensor::is_binary)) announce_json(call);
    write_json(out);
    for (const WantedTensor& wanted : wanted_) {
      if (wanted.is_binary) write_values(out, wanted);
    }
  }

  [[nodiscard]] std::size_t row_length() const noexcept {
    return result().rows().empty() ? 0 : result().length(result().rows()[0]);
  }

  void check_row_lengths() const {
    const auto is_other = [&, length = row_length()](const tokenizers::EncodedBatch::Row& row) {
      return result().length(row) != length;
    };
    if (std::ranges::none_of(result().rows(), is_other)) return;
    throw InputError(
        std::string("the rows differ in length, so they make no tensor; set the parameter ") +
        (request().options.pad_token ? "padding" : "pad_token, as the model has none"));
  }

  // The header goes out before the JSON, which may be too long to keep. So it is written twice.
  void announce_json(Call& call) {
    const std::size_t bytes =
        AnswerStream::measure(call, [this](AnswerStream& out) { write_json(out); });
    header_ = "Inference-Header-Content-Length: " + std::to_string(bytes) + "\r\n";
    call.response().headers = header_;
    call.response().content_type = "application/octet-stream";
  }

  void write_json(AnswerStream& out) const {
    out.text(R"({"model_name":)");
    append_json_string(out.bytes(), utf8::repair(request().model->name()));
    out.text(R"(,"model_version":"1",)");
    if (id_) {
      out.text(R"("id":)");
      out.string(*id_);
      out.text(",");
    }
    out.text(R"("outputs":[)");
    for (const WantedTensor& wanted : wanted_) write_tensor(out, wanted);
    out.close_list();
    out.text("}");
  }

  void write_tensor(AnswerStream& out, WantedTensor wanted) const {
    out.text(R"({"name":)");
    append_json_string(out.bytes(), kserve::kOutputNames[static_cast<std::size_t>(wanted.tensor)]);
    out.text(R"(,"datatype":"INT64","shape":[)");
    out.number(result().rows().size());
    out.text(",");
    out.number(row_length());
    if (wanted.is_binary) {
      out.text(R"(],"parameters":{"binary_data_size":)");
      out.number(result().total_length() * kInt64Bytes);
      out.text("}");
    } else {
      out.text(R"(],"data":[)");
      write_values(out, wanted);
      out.close_list();
    }
    out.text("},");
  }

  void write_values(AnswerStream& out, WantedTensor wanted) const {
    const auto write_run = [&](const tokenizers::Run& run) {
      const core::RunNumbers numbers = numbers_of(wanted.tensor, result(), run);
      if (wanted.is_binary) return append_as_binary(out.bytes(), numbers, run.size);
      core::append_run_numbers(out.bytes(), numbers, run.size, result().kernel());
    };
    for (std::size_t row = 0; row < result().rows().size(); ++row) {
      out.for_each_run(RowView(result(), row), write_run);
    }
  }

  [[nodiscard]] std::size_t own_bytes() const noexcept override {
    return parser_.allocated_bytes();
  }

  core::JsonParser parser_;  // The call's own would take the binary tensors for JSON.
  std::string_view binary_;
  std::optional<std::string_view> id_;
  std::vector<WantedTensor> wanted_;
  std::string header_;
};

}  // namespace

std::unique_ptr<Handler> make_kserve_infer_handler() { return std::make_unique<KserveInfer>(); }

}  // namespace tokserve::api
