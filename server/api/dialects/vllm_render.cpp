// vLLM's render routes: POST /render under /v1/chat/completions, /v1/completions, /v1/messages
// and /v1/responses.
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/errors.hpp"
#include "base/json_writer.hpp"
#include "core/json/fields.hpp"
#include "server/api/answer_stream.hpp"
#include "server/api/dialects/anthropic_messages.hpp"
#include "server/api/dialects/dialect_routes.hpp"
#include "server/api/dialects/encode_adapter.hpp"
#include "server/api/dialects/foreign_request.hpp"
#include "server/api/dialects/openai_chat.hpp"
#include "server/api/dialects/prompt_fields.hpp"
#include "server/api/dialects/render_fields.hpp"
#include "server/api/dialects/responses_input.hpp"

namespace tokserve::api {
namespace {

// Writes the object that each route gives for a prompt.
class VllmRender : public EncodeAdapter {
 protected:
  // For a completion or a chat completion.
  void read_shared_fields(const Call& call, core::JsonValue body, core::EncodeRequest& request) {
    request.options.return_offsets_mapping = read_flag(body, "return_token_offsets", false);
    const PromptCut cut = read_prompt_cut(body, request);
    append_echoed_fields(body, request, begin_answer(request_id_of(call, body), cut));
    has_completion_fields_ = true;
  }

  // Returns the place for the members that follow the ids.
  [[nodiscard]] Output& begin_answer(std::string_view request_id, PromptCut cut = {}) noexcept {
    request_id_ = request_id;
    cut_ = cut;
    echoed_.clear();
    return echoed_;
  }

  [[nodiscard]] static std::string_view request_id_of(const Call& call, core::JsonValue body) {
    return core::read_optional_string("request_id", body).value_or(call.request().id);
  }

  void write_conversation(AnswerStream& out, std::string_view prefix) const {
    check_length(std::string(request().conversation->param), RowView(result(), 0).end);
    write_prompt(out, prefix, "", 0, {});
  }

  // Of what each object of the answer repeats.
  [[nodiscard]] std::size_t repeated_bytes() const noexcept {
    return request_id_.size() + echoed_.size();
  }

  [[nodiscard]] std::size_t own_bytes() const noexcept override {
    return echoed_.allocated_bytes();
  }

  // No engine would take a prompt that is empty or overlong once it is cut.
  void check_length(const std::string& field, std::size_t length) const {
    const auto [begin, end] = cut_.range_of(length);
    if (begin == end) throw InputError(field + " must give at least one token", field);
    const std::size_t most = vllm_max_model_len(*request().model);
    if (end - begin <= most) return;
    throw InputError(
        ErrorCause::kTooLong,
        field + " gives " + std::to_string(end - begin) +
            " tokens, more than the model's length of " + std::to_string(most) +
            (has_completion_fields_ ? "; shorten it, or set truncate_prompt_tokens" : ""),
        field);
  }

  // Of an encoded row, or else of the ids. `prefix` and `suffix` go around the request's id.
  void write_prompt(AnswerStream& out, std::string_view prefix, std::string_view suffix,
                    std::optional<std::size_t> row,
                    std::span<const tokenizers::TokenId> ids) const {
    out.text(R"({"request_id":")");
    for (const std::string_view part : {prefix, request_id_, suffix}) {
      append_json_escaped(out.bytes(), part);
    }
    out.text(R"(","token_ids":)");
    if (row) {
      out.id_list(kept_of_row(*row));
    } else {
      out.id_list(ids);
    }
    if (row && request().options.return_offsets_mapping == true) {
      out.text(R"(,"token_offsets":)");
      write_offset_list(out, kept_of_row(*row));
    } else if (has_completion_fields_) {
      out.text(R"(,"token_offsets":null)");
    }
    out.text(",");
    out.text(view(echoed_));
    out.text("}");
    out.wrote(repeated_bytes() / 8);
  }

  [[nodiscard]] std::span<const tokenizers::TokenId> kept_of_ids(
      std::span<const tokenizers::TokenId> ids) const noexcept {
    const auto [begin, end] = cut_.range_of(ids.size());
    return ids.subspan(begin, end - begin);
  }

 private:
  [[nodiscard]] RowView kept_of_row(std::size_t row) const noexcept {
    RowView kept(result(), row);
    std::tie(kept.begin, kept.end) = cut_.range_of(kept.end);
    return kept;
  }

  static void write_offset_list(AnswerStream& out, RowView row) {
    const auto write_run = [&](const tokenizers::Run& run) {
      for (std::size_t i = 0; i < run.size; ++i) {
        const Offset offset = core::columns::offsets(*row.batch, run)[i];
        append_offsets(out.bytes(), {&offset, 1});
      }
    };
    out.text("[");
    out.for_each_run(row, write_run);
    out.close_list();
  }

  PromptCut cut_;
  std::string_view request_id_;
  Output echoed_;
  bool has_completion_fields_ = false;  // Offsets and truncation, which the other APIs lack.
};

class ChatRender final : public VllmRender {
  void read(Call& call, core::JsonValue body, core::EncodeRequest& request) override {
    read_openai_chat(call, body, request);
    read_shared_fields(call, body, request);
  }

  void write(Call& /*call*/, AnswerStream& out) override { write_conversation(out, "chatcmpl-"); }
};

class MessagesRender final : public VllmRender {
  void read(Call& call, core::JsonValue body, core::EncodeRequest& request) override {
    read_anthropic_messages(call, body, request);
    append_messages_fields(body, request, begin_answer(call.request().id));
  }

  void write(Call& /*call*/, AnswerStream& out) override { write_conversation(out, "chatcmpl-"); }
};

class ResponsesRender final : public VllmRender {
  void read(Call& call, core::JsonValue body, core::EncodeRequest& request) override {
    read_responses_input(call, body, request);
    const PromptCut cut = read_responses_cut(body, *request.model);
    append_responses_fields(body, request, begin_answer(request_id_of(call, body), cut));
  }

  void write(Call& /*call*/, AnswerStream& out) override { write_conversation(out, "resp_"); }
};

class CompletionsRender final : public VllmRender {
  // A text, which is a row, or else a range of given_ids_.
  struct Prompt {
    std::optional<std::size_t> row;
    std::size_t first_id = 0;
    std::size_t id_count = 0;
  };

  void read(Call& call, core::JsonValue body, core::EncodeRequest& request) override {
    begin_foreign_request(model_of_body(call, body), request);
    refuse_prompt_fields_besides(body, "prompt");
    request.arena.reset(call.memory_guard());
    request.options.add_special_tokens = read_flag(body, "add_special_tokens", true);
    read_shared_fields(call, body, request);

    prompts_.clear();
    given_ids_.clear();
    const core::JsonValue prompt = read_required(body, "prompt");
    const std::optional<core::JsonValue> first = prompt.element(0);
    is_batch_ = first && (first->string() || first->is_list());
    if (!is_batch_) return read_prompt("prompt", prompt, request);
    const config::Limits& limits = call.settings().limits;
    check_repetition(core::check_batch_size("prompt", prompt, limits.max_batch), limits);
    prompt.for_each_element([&](core::JsonValue one) {
      read_prompt(core::indexed("prompt", prompts_.size()), one, request);
    });
  }

  // Many prompts beside a large field would make a small request's answer endless.
  void check_repetition(std::size_t prompts, const config::Limits& limits) const {
    constexpr std::size_t kFreeBytes = 2048;
    constexpr std::size_t kBytesPerToken = 16;
    if (repeated_bytes() <= kFreeBytes ||
        (prompts - 1) * repeated_bytes() / kBytesPerToken <= limits.max_output_tokens) {
      return;
    }
    throw InputError("the fields that are repeated for each prompt would have more than " +
                         std::to_string(kBytesPerToken) +
                         " bytes for each token of --max-output-tokens",
                     "prompt");
  }

  void read_prompt(std::string_view field, core::JsonValue prompt, core::EncodeRequest& request) {
    if (const auto text = prompt.string()) {
      prompts_.push_back({request.input.samples.size()});
      return add_text(request, *text);
    }
    if (!prompt.is_list()) core::refuse_value(field, "a string or a list of ids", prompt);
    const std::size_t first = given_ids_.size();
    prompt.for_each_element([&](core::JsonValue id) {
      given_ids_.push_back(read_listed_id(field, given_ids_.size() - first, id));
    });
    prompts_.push_back({std::nullopt, first, given_ids_.size() - first});
  }

  void write(Call& /*call*/, AnswerStream& out) override {
    for (std::size_t index = 0; index < prompts_.size(); ++index) {
      const Prompt& prompt = prompts_[index];
      check_length(is_batch_ ? core::indexed("prompt", index) : "prompt",
                   prompt.row ? RowView(result(), *prompt.row).end : prompt.id_count);
      out.wrote(1);
    }
    out.text("[");
    for (std::size_t index = 0; index < prompts_.size(); ++index) {
      const Prompt& prompt = prompts_[index];
      const std::string suffix = '-' + std::to_string(index);
      write_prompt(out, "cmpl-", suffix, prompt.row, ids_of(prompt));
      out.text(",");
    }
    out.close_list();
  }

  [[nodiscard]] std::span<const tokenizers::TokenId> ids_of(const Prompt& prompt) const noexcept {
    return kept_of_ids({given_ids_.data() + prompt.first_id, prompt.id_count});
  }

  [[nodiscard]] std::size_t passed_ids() const noexcept override {
    std::size_t count = 0;
    for (const Prompt& prompt : prompts_) count += ids_of(prompt).size();
    return count;
  }

  [[nodiscard]] std::size_t own_bytes() const noexcept override {
    return VllmRender::own_bytes() + prompts_.capacity() * sizeof(Prompt) +
           given_ids_.allocated_bytes();
  }

  bool is_batch_ = false;
  std::vector<Prompt> prompts_;
  Buffer<tokenizers::TokenId> given_ids_;
};

}  // namespace

std::unique_ptr<Handler> make_chat_render_handler() { return std::make_unique<ChatRender>(); }

std::unique_ptr<Handler> make_messages_render_handler() {
  return std::make_unique<MessagesRender>();
}

std::unique_ptr<Handler> make_responses_render_handler() {
  return std::make_unique<ResponsesRender>();
}

std::unique_ptr<Handler> make_completions_render_handler() {
  return std::make_unique<CompletionsRender>();
}

}  // namespace tokserve::api
