// The routes of Text Embeddings Inference.
#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "base/json_writer.hpp"
#include "base/utf8.hpp"
#include "base/version.hpp"
#include "server/api/answer_stream.hpp"
#include "server/api/decoded_rows.hpp"
#include "server/api/dialects/dialect_routes.hpp"
#include "server/api/dialects/encode_adapter.hpp"
#include "server/api/dialects/foreign_request.hpp"
#include "server/api/dialects/prompt_fields.hpp"

namespace tokserve::api {
namespace {

// So many bytes of the slices that tokens repeat count as one token of output.
constexpr std::size_t kSliceBytesPerToken = 16;

constexpr std::string_view kQwenEndToken = "<|endoftext|>";

void append_added_token(Output& out, tokenizers::TokenId id, std::string_view token) {
  append(out, R"({"id":)");
  append_number(out, id);
  append(out, R"(,"text":)");
  append_json_string(out, token);
  append(out, R"(,"special":true,"start":null,"stop":null},)");
}

std::string_view slice_at(Offset offset, std::string_view text) {
  text = text.substr(0, offset.end);
  return text.substr(std::min<std::size_t>(offset.start, text.size()));
}

void append_token_of_text(Output& out, tokenizers::TokenId id, Offset offset,
                          std::string_view text) {
  append(out, R"({"id":)");
  append_number(out, id);
  append(out, R"(,"text":)");
  append_json_string(out, utf8::repair(slice_at(offset, text)));
  append(out, R"(,"special":false,"start":)");
  append_number(out, offset.start);
  append(out, R"(,"stop":)");
  append_number(out, offset.end);
  append(out, "},");
}

class TeiTokenize final : public EncodeAdapter {
  void read(Call& call, core::JsonValue body, core::EncodeRequest& request) override {
    begin_foreign_request(model_of_body(call, body), request);
    if (body.member("prompt_name")) {
      throw InputError(
          "prompt_name cannot be used, as the model has no prompts; put the prompt in the text",
          "prompt_name");
    }
    refuse_prompt_fields_besides(body, "inputs");
    request.options.add_special_tokens = read_flag(body, "add_special_tokens", true);
    const tokenizers::Tokenizer& tokenizer = request.model->tokenizer();
    const bool adds_end = request.options.add_special_tokens == true &&
                          tokenizer.config().architecture.expects_end_token;
    end_id_ = adds_end ? tokenizer.token_to_id(kQwenEndToken) : std::nullopt;
    request.options.return_offsets_mapping = true;
    request.options.offset_unit = tokenizers::OffsetUnit::kByte;
    read_texts(call, body, "inputs", request);
  }

  void write(Call& call, AnswerStream& out) override {
    const std::size_t longest_slice = measure_slices(call, out);
    out.text("[");
    for (std::size_t row = 0; row < result().rows().size(); ++row) {
      out.text("[");
      const auto write_run = [&](const tokenizers::Run& run) {
        if (run.kind != tokenizers::Run::Kind::kText)
          return append_added_token(out.bytes(), run.id, run.token);
        for (std::size_t i = 0; i < run.size; ++i) {
          append_token_of_text(out.bytes(), core::columns::input_ids(result(), run)[i],
                               core::columns::offsets(result(), run)[i],
                               request().input.texts[row]);
        }
      };
      out.for_each_run(RowView(result(), row), write_run, 1 + longest_slice / kSliceBytesPerToken);
      if (end_id_) append_added_token(out.bytes(), *end_id_, kQwenEndToken);
      out.close_list();
      out.text(",");
      out.wrote(1);
    }
    out.close_list();
  }

  // Any number of tokens can share a slice of any length: a Unigram model gives each byte of an
  // unknown stretch the offsets of all of it. So the answer can grow with the square of the text.
  // Returns the length of the longest.
  std::size_t measure_slices(const Call& call, AnswerStream& out) const {
    std::size_t longest_slice = 0;
    std::size_t bytes = 0;
    for (std::size_t row = 0; row < result().rows().size(); ++row) {
      const auto measure_run = [&](const tokenizers::Run& run) {
        for (std::size_t i = 0; i < run.size; ++i) {
          const std::size_t size =
              slice_at(core::columns::offsets(result(), run)[i], request().input.texts[row]).size();
          longest_slice = std::max(longest_slice, size);
          bytes += size;
        }
      };
      out.for_each_run(RowView(result(), row), measure_run);
    }
    if (bytes / kSliceBytesPerToken > call.settings().limits.max_output_tokens) {
      throw InputError("the texts of the tokens would have more than " +
                           std::to_string(kSliceBytesPerToken) +
                           " bytes for each token of --max-output-tokens",
                       "inputs");
    }
    return longest_slice;
  }

  [[nodiscard]] std::size_t passed_ids() const noexcept override {
    return end_id_ ? result().rows().size() : 0;
  }

  std::optional<tokenizers::TokenId>
      end_id_;  // Ends each row, though tokenizer.json does not add it.
};

class TeiDecode final : public Handler {
  void answer(Call& call) override {
    const core::JsonValue body = call.parse_body();
    const bool skips_special_tokens = read_flag(body, "skip_special_tokens", true);
    rows_.read(call, model_of_body(call, body), body, "ids", DecodedRows::Unknown::kDropped);
    AnswerStream out(call);
    rows_.write_texts(out, skips_special_tokens, /*as_list=*/true);
  }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept override {
    return rows_.allocated_bytes();
  }

  DecodedRows rows_;
};

}  // namespace

std::unique_ptr<EncodeAdapter> make_tei_tokenize() { return std::make_unique<TeiTokenize>(); }

std::unique_ptr<Handler> make_tei_decode_handler() { return std::make_unique<TeiDecode>(); }

void answer_tei_info(Call& call) {
  const core::Model& model = model_of_query(call);
  const config::Settings& settings = call.settings();
  const std::string name = utf8::repair(model.name());
  Output& out = call.response().body;
  append(out, R"({"model_id":)");
  append_json_string(out, name);
  append(out, R"(,"served_model_name":)");
  append_json_string(out, name);
  // No model runs here, but clients look for its type and for max_batch_tokens.
  append(out, R"(,"model_sha":null,"model_dtype":"float32",)"
              R"("model_type":{"embedding":{"pooling":"cls"}},"max_input_length":)");
  append_number(out, tei_max_input_length(model));
  append(out, R"(,"max_batch_tokens":16384,"max_batch_requests":null,"max_client_batch_size":)");
  append_number(out, settings.limits.max_batch);
  append(out, R"(,"max_concurrent_requests":)");
  append_number(out, settings.limits.max_queue);
  append(out, R"(,"auto_truncate":false,"tokenization_workers":)");
  append_number(out, settings.workers);
  append(out, R"(,"version":)");
  append_json_string(out, version());
  append(out, R"(,"sha":null,"docker_label":null})");
}

}  // namespace tokserve::api
