#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/messages.hpp"
#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/formats.hpp"
#include "tokenizers/formats/json_faults.hpp"
#include "tokenizers/formats/tokenizer_json/components.hpp"
#include "tokenizers/formats/tokenizer_json/version_2.hpp"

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
  spec::Defaults defaults;
  defaults.truncation_side = read_direction(root["truncation"]["direction"]);
  defaults.padding_side = read_direction(root["padding"]["direction"]);
  if (pad_token.is_string()) defaults.pad_token = pad_token.string();
  if (const JsonNode roles = root["role_to_token"]) {
    for (const auto& [role, token] : roles.members())
      defaults.named_tokens.push_back({role, token.string()});
  }
  return defaults;
}

bool is_version_2(const JsonNode& node) {
  const std::string version = node.string_or("1.0");
  if (version != "1.0" && version != "2.0")
    node.fail(in_quotes(version) + R"( is unknown; only "1.0" and "2.0" can be read)");
  return version == "2.0";
}

}  // namespace

TokenizerSpec read_tokenizer_json(const ModelFiles& files) {
  return in_file(files.tokenizer, [&files] {
    if (!files.tokenizer.name.ends_with(".json")) {
      refuse_stand_ins(files.tokenizer.content,
                       "its start is damaged, or it is none of tokenizer.json, tekken.json, a rank "
                       "file, a SentencePiece model and GGUF");
    }
    ModelTables tables;
    const JsonDocument document(files.tokenizer.content, tables);
    const JsonNode root = document.root();
    const bool is_2 = root["model"] && is_version_2(root["version"]);
    // Its scores are those that tokenizers read from the original, printed exactly. To read them in
    // that way again would move the last bit of some, and so break ties otherwise.
    if (is_2) tables.scores = std::move(tables.nearest_scores);
    TokenizerSpec read{read_model(root["model"], std::move(tables)), {}};
    spec::Components& components = read.components;
    components.added_tokens = read_added_tokens(root["added_tokens"]);
    components.normalizers = read_normalizer(root["normalizer"]);
    components.pre_tokenizers =
        is_2 ? read_pre_tokenizer_2(root, read.model) : read_pre_tokenizer(root["pre_tokenizer"]);
    const JsonNode post = root["post_processor"];
    components.post_processors =
        is_2 ? read_post_processor_2(post, spec::vocabulary_of(read.model), components)
             : read_post_processor(post);
    components.decoders = read_decoder(root["decoder"]);
    components.defaults = read_stored_defaults(root);
    return read;
  });
}

}  // namespace tokserve::tokenizers
