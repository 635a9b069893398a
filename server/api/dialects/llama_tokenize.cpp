// llama.cpp's POST /tokenize.
#include <algorithm>
#include <optional>
#include <span>
#include <string>

#include "base/errors.hpp"
#include "base/json_writer.hpp"
#include "base/utf8.hpp"
#include "core/json/column_layout.hpp"
#include "core/json/fields.hpp"
#include "server/api/answer_stream.hpp"
#include "server/api/dialects/dialect_routes.hpp"
#include "server/api/dialects/encode_adapter.hpp"
#include "server/api/dialects/foreign_request.hpp"
#include "server/api/dialects/prompt_fields.hpp"
#include "tokenizers/kernels/table.hpp"
#include "tokenizers/token_piece.hpp"

namespace tokserve::api {
namespace {

class LlamaTokenize final : public EncodeAdapter {
  void read(Call& call, core::JsonValue body, core::EncodeRequest& request) override {
    begin_foreign_request(model_of_body(call, body), request);
    refuse_prompt_fields_besides(body, "content");
    with_pieces_ = read_flag(body, "with_pieces", false);
    request.options.split_special_tokens = !read_flag(body, "parse_special", true);

    given_ids_.clear();
    ids_before_row_.clear();
    const core::JsonValue content = read_required(body, "content");
    if (content.is_list()) {
      const std::size_t max_batch = call.settings().limits.max_batch;
      content.for_each_element([&](core::JsonValue item) { read_item(item, max_batch, request); });
    } else if (const auto text = content.string()) {
      add_row(*text, request);
    } else {
      core::refuse_value("content", "a string, or a list of strings and ids", content);
    }
    const bool starts_with_text = !ids_before_row_.empty() && ids_before_row_[0] == 0;
    request.options.add_special_tokens = read_flag(body, "add_special", false) && starts_with_text;
  }

  void read_item(core::JsonValue item, std::size_t max_batch, core::EncodeRequest& request) {
    if (const auto text = item.string()) {
      if (ids_before_row_.size() < max_batch) return add_row(*text, request);
      throw InputError(
          ErrorCause::kOverLimit,
          "content has more strings than the " + std::to_string(max_batch) + " of --max-batch",
          "content");
    }
    const std::size_t index = given_ids_.size() + ids_before_row_.size();
    given_ids_.push_back(read_listed_id("content", index, item));
    if (with_pieces_ && !request.model->tokenizer().can_decode(given_ids_.back())) {
      core::refuse_value(core::indexed("content", index), "an id of the model's vocabulary", item);
    }
  }

  void add_row(std::string_view text, core::EncodeRequest& request) {
    add_text(request, text);
    ids_before_row_.push_back(given_ids_.size());
  }

  void write(Call& /*call*/, AnswerStream& out) override {
    out.text(R"({"tokens":[)");
    std::size_t given = 0;
    for (std::size_t row = 0; row < ids_before_row_.size(); ++row) {
      if (given < ids_before_row_[row]) write_given(out, given, ids_before_row_[row]);
      given = ids_before_row_[row];
      // Every row was encoded with special tokens, or none was, but only the first may have them.
      const auto write_run = [&](const tokenizers::Run& run) {
        if (run.kind == tokenizers::Run::Kind::kText) {
          append_tokens(out.bytes(), {result().tokens().ids.data() + run.begin, run.size});
        } else if (row == 0) {
          append_tokens(out.bytes(), {&run.id, 1});
        }
      };
      out.for_each_run(RowView(result(), row), write_run);
    }
    if (given < given_ids_.size()) write_given(out, given, given_ids_.size());
    out.close_list();
    out.text("}");
  }

  void write_given(AnswerStream& out, std::size_t begin, std::size_t end) {
    while (begin < end) {
      const std::size_t size = std::min(end - begin, AnswerStream::kStepValues);
      append_tokens(out.bytes(), {given_ids_.data() + begin, size});
      begin += size;
      out.wrote(size);
    }
  }

  void append_tokens(Output& out, std::span<const tokenizers::TokenId> ids) const {
    if (!with_pieces_) return request().model->tokenizer().kernel()->append_numbers(out, ids);
    for (const tokenizers::TokenId id : ids) {
      append(out, R"({"id":)");
      append_number(out, id);
      append(out, R"(,"piece":)");
      append_piece(out, tokenizers::token_piece(request().model->tokenizer(), id));
      append(out, "},");
    }
  }

  static void append_piece(Output& out, std::string_view piece) {
    if (utf8::is_valid(piece)) return append_json_string(out, piece);
    out.push_back('[');
    for (const char byte : piece) {
      append_number(out, utf8::byte(byte));
      out.push_back(',');
    }
    out.back() = ']';  // The empty string is valid, so there is a comma.
  }

  [[nodiscard]] std::size_t passed_ids() const noexcept override { return given_ids_.size(); }

  [[nodiscard]] std::size_t own_bytes() const noexcept override {
    return given_ids_.allocated_bytes() + ids_before_row_.allocated_bytes();
  }

  bool with_pieces_ = false;
  // The content is one sequence: each string is a row, and these ids stand between the rows.
  Buffer<tokenizers::TokenId> given_ids_;
  Buffer<std::size_t> ids_before_row_;
};

}  // namespace

std::unique_ptr<EncodeAdapter> make_llama_tokenize() { return std::make_unique<LlamaTokenize>(); }

}  // namespace tokserve::api
