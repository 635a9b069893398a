#include <optional>
#include <string>
#include <string_view>

#include "core/model.hpp"
#include "server/api/answer_stream.hpp"
#include "server/api/call.hpp"
#include "server/api/routes/native_routes.hpp"
#include "tokenizers/encoding/pipeline.hpp"

namespace tokserve::api {
namespace {

// The members of one JSON object, from token to id.
class TokenMembers {
 public:
  explicit TokenMembers(AnswerStream& out) noexcept : out_(out) {}

  void write(std::string_view token, tokenizers::TokenId id) {
    out_.text(separator_);
    separator_ = ",";
    out_.string(token);
    out_.text(":");
    out_.number(id);
    out_.wrote(2);
  }

 private:
  AnswerStream& out_;
  std::string_view separator_;
};

}  // namespace

void answer_vocabulary(Call& call) {
  const std::optional<std::string> name = call.request().query_value("model");
  const core::Model& model = call.models().find(name);
  call.answer_for(model);
  const tokenizers::Pipeline& pipeline = model.tokenizer().pipeline();
  const tokenizers::Vocabulary& vocabulary = pipeline.model->vocabulary();
  call.move_to_worker_for(vocabulary.size() + pipeline.added_tokens->all().size());

  AnswerStream out(call);
  out.text(R"({"tokens":{)");
  TokenMembers own(out);
  vocabulary.for_each([&](std::string_view token, tokenizers::TokenId id) {
    if (vocabulary.find(token) == id) own.write(token, id);  // A file may repeat a token.
  });
  out.text(R"(},"added_tokens":{)");
  TokenMembers added(out);
  for (const tokenizers::AddedToken& token : pipeline.added_tokens->all()) {
    added.write(token.content, token.id);
  }
  out.text("}}");
}

}  // namespace tokserve::api
