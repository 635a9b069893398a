#include <set>

#include "tokenizers/formats/config_files.hpp"
#include "tokenizers/formats/load_tokenizer.hpp"
#include "tokenizers/formats/plan.hpp"
#include "tokenizers/support/messages.hpp"

namespace tokserve {
namespace {

// The file's own, and then those of the config that it lacks.
std::vector<AddedToken> read_added_tokens(const JsonNode& node, const ConfigFiles& config) {
  std::vector<AddedToken> tokens;
  std::set<std::string> in_file;
  for (const JsonNode& token : node ? node.elements() : std::vector<JsonNode>()) {
    tokens.push_back(read_added_token(token));
    in_file.insert(tokens.back().content);
  }
  for (const AddedToken& token : config.added_tokens) {
    if (!in_file.contains(token.content)) tokens.emplace_back(token).from_config = true;
  }
  return tokens;
}

std::shared_ptr<const Tokenizer> load(std::string_view text, const ConfigFiles& config,
                                      const LoadOptions& options) {
  ModelTables tables;
  const JsonDocument document(text, &tables);
  const JsonNode root = document.root();
  ModelPart model = read_model(root["model"], std::move(tables));
  if (const std::string version = root["version"].string_or("1.0"); version != "1.0") {
    root["version"].fail(in_quotes(version) + " is unknown; only \"1.0\" can be read");
  }

  auto pipeline = std::make_unique<Pipeline>();
  plan_encoding({read_added_tokens(root["added_tokens"], config),
                 read_normalizer(root["normalizer"], config.bert, options),
                 read_pre_tokenizer(root["pre_tokenizer"], options), std::move(model)},
                options, *pipeline);
  pipeline->accepts_prefix_space = root["pre_tokenizer"]["type"].string_or("") == "ByteLevel";
  pipeline->post_processor = read_post_processor(root["post_processor"]);
  pipeline->decoders = read_decoder(root["decoder"], options);
  ModelConfig resolved = resolve_config(config, root, *pipeline);
  return std::make_shared<Tokenizer>(std::move(pipeline), std::move(resolved));
}

}  // namespace

std::shared_ptr<const Tokenizer> load_tokenizer(const ModelFiles& files,
                                                const LoadOptions& options) {
  const ConfigFiles config = read_config_files(files);
  return in_file(files.tokenizer, [&] {
    try {
      return load(files.tokenizer.content, config, options);
    } catch (const InputError& error) {
      throw LoadError(std::string("an added token cannot be normalized: ") + error.what());
    }
  });
}

}  // namespace tokserve
