#include "python/description.hpp"

#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "python/arguments.hpp"
#include "python/strings.hpp"
#include "tokenizers/encoding/pipeline.hpp"

namespace tokserve::python {
namespace {

nb::list list_of_strings(const std::vector<std::string>& strings) {
  nb::list list;
  for (const std::string& one : strings) list.append(make_string_of_bytes(one));
  return list;
}

nb::object tokens_by_role(const tokenizers::ModelConfig& config) {
  if (!config.token_roles) return nb::none();
  nb::dict tokens;
  for (const auto& [role, content] : *config.token_roles)
    tokens[role.c_str()] = make_string(content);
  return tokens;
}

template <typename Number>
nb::object number_or_none(const std::optional<Number>& number) {
  return number ? checked(PyLong_FromSize_t(*number)) : nb::object(nb::none());
}

}  // namespace

nb::dict describe(const Engine& engine) {
  const core::Model& model = *engine.model;
  const tokenizers::ModelConfig& config = engine.tokenizer().config();
  nb::dict described;
  described["source"] = checked(PyUnicode_DecodeFSDefault(model.source().c_str()));
  described["revision"] = make_string_of_bytes(model.revision());
  described["hash"] = make_string(model.hash());
  described["warnings"] = list_of_strings(model.warnings());
  described["size"] = engine.tokenizer().vocabulary_size();
  described["vocab_size"] = engine.tokenizer().pipeline().model->vocabulary().size();
  described["max_length"] = number_or_none(model.max_length());
  described["defaults"] = options_by_name(model.defaults());
  described["tokens_by_role"] = tokens_by_role(config);
  described["extra_special_tokens"] = list_of_strings(config.extra_special_tokens);
  described["cleans_up_spaces"] = config.cleans_up_spaces;
  described["word_suffix"] = make_string(config.word_suffix);
  return described;
}

nb::dict vocabulary(const Engine& engine) {
  nb::dict ids;
  engine.tokenizer().pipeline().model->vocabulary().for_each(
      [&ids](std::string_view token, tokenizers::TokenId id) { ids[make_string(token)] = id; });
  return ids;
}

nb::dict added_vocabulary(const Engine& engine) {
  nb::dict ids;
  for (const tokenizers::AddedToken& token : engine.tokenizer().pipeline().added_tokens->all()) {
    ids[make_string(token.content)] = token.id;
  }
  return ids;
}

nb::object token_to_id(const Engine& engine, nb::handle token) {
  return number_or_none(engine.tokenizer().token_to_id(read_string(token, "token")));
}

nb::object id_to_token(const Engine& engine, nb::handle id) {
  const std::size_t number = read_whole_number(id, "id");
  if (number > std::numeric_limits<tokenizers::TokenId>::max()) return nb::none();
  const auto token = engine.tokenizer().id_to_token(static_cast<tokenizers::TokenId>(number));
  return token ? make_string(*token) : nb::object(nb::none());
}

}  // namespace tokserve::python
