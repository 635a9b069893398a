#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/messages.hpp"
#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/formats.hpp"
#include "tokenizers/formats/tokenizer_json/components.hpp"

namespace tokserve::tokenizers {
namespace {

std::vector<AddedToken> read_added_tokens(const JsonNode& list) {
  std::vector<AddedToken> tokens;
  if (!list) return tokens;
  for (const JsonNode& node : list.elements()) {
    AddedToken& token = tokens.emplace_back(read_added_token(node));
    if (const JsonNode id = node["id"]; id.is_whole_number())
      token.id = static_cast<TokenId>(id.whole_number());
  }
  return tokens;
}

std::optional<Side> read_direction(const JsonNode& node) {
  if (!node) return std::nullopt;
  return node.one_of<Side>({{"Left", Side::kLeft}, {"Right", Side::kRight}});
}

spec::Defaults read_stored_defaults(const JsonNode& root) {
  const JsonNode pad_token = root["padding"]["pad_token"];
  return {read_direction(root["truncation"]["direction"]),
          read_direction(root["padding"]["direction"]),
          pad_token.is_string() ? pad_token.string() : ""};
}

}  // namespace

TokenizerSpec read_tokenizer_json(const ModelFiles& files) {
  return in_file(files.tokenizer, [&files] {
    ModelTables tables;
    const JsonDocument document(files.tokenizer.content, tables);
    const JsonNode root = document.root();
    spec::Model model = read_model(root["model"], std::move(tables));
    if (const std::string version = root["version"].string_or("1.0"); version != "1.0") {
      root["version"].fail(in_quotes(version) + " is unknown; only \"1.0\" can be read");
    }
    TokenizerSpec read{std::move(model), {}};
    spec::Components& components = read.components;
    components.added_tokens = read_added_tokens(root["added_tokens"]);
    components.normalizers = read_normalizer(root["normalizer"]);
    components.pre_tokenizers = read_pre_tokenizer(root["pre_tokenizer"]);
    components.post_processors = read_post_processor(root["post_processor"]);
    components.decoders = read_decoder(root["decoder"]);
    components.defaults = read_stored_defaults(root);
    return read;
  });
}

}  // namespace tokserve::tokenizers
