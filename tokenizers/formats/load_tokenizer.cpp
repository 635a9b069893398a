#include "tokenizers/formats/load_tokenizer.hpp"

#include "tokenizers/formats/class_template.hpp"
#include "tokenizers/formats/config_files.hpp"
#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/plan.hpp"
#include "tokenizers/formats/resolve_config.hpp"
#include "tokenizers/formats/resolve_tokens.hpp"
#include "tokenizers/support/messages.hpp"
#include "tokenizers/support/table_archive.hpp"

namespace tokserve {
namespace {

EncodingParts read_parts(const JsonNode& root, const ConfigFiles& config,
                         std::size_t vocabulary_size, const LoadOptions& options) {
  PreTokenizerOverrides overrides = config.pre_tokenizer;
  if (vocabulary_size <= 100'000) overrides.fixes_mistral_regex = false;  // As in transformers.
  EncodingParts parts{resolve_added_tokens(config, root),
                      read_normalizer(root["normalizer"], config.bert, options),
                      read_pre_tokenizer(root["pre_tokenizer"], overrides, options)};
  plan_stages(parts, options);
  return parts;
}

std::shared_ptr<const Tokenizer> make_tokenizer(const JsonNode& root, const ConfigFiles& config,
                                                EncodingParts parts, PlannedModel model,
                                                const LoadOptions& options) {
  auto pipeline = std::make_unique<Pipeline>();
  plan_encoding(std::move(parts), std::move(model), options, *pipeline);
  pipeline->accepts_prefix_space = root["pre_tokenizer"]["type"].string_or("") == "ByteLevel";
  pipeline->post_processor = read_post_processor(root["post_processor"], config.post_processor);
  if (auto replacement = class_template(config, root, *pipeline))
    pipeline->post_processor = std::move(*replacement);
  pipeline->decoders = read_decoder(root["decoder"], options);
  ModelConfig resolved = resolve_config(config, root, *pipeline);
  return std::make_shared<Tokenizer>(std::move(pipeline), std::move(resolved));
}

std::shared_ptr<const Tokenizer> load_from_json(const std::string& text, const ConfigFiles& config,
                                                const LoadOptions& options, std::string* stored) {
  ModelTables tables;
  const JsonDocument document(text, tables);
  const JsonNode root = document.root();
  const std::string outline = std::move(tables.outline);
  const std::size_t vocabulary_size = tables.vocabulary.size();
  ModelPart definition = read_model(root["model"], std::move(tables));
  if (const std::string version = root["version"].string_or("1.0"); version != "1.0") {
    root["version"].fail(in_quotes(version) + " is unknown; only \"1.0\" can be read");
  }
  EncodingParts parts = read_parts(root, config, vocabulary_size, options);
  PlannedModel model = plan_model(std::move(definition), parts.stages, options);
  if (stored != nullptr) {
    TableWriter out(*stored);
    out(outline);
    store_model(model, out);
  }
  return make_tokenizer(root, config, std::move(parts), std::move(model), options);
}

}  // namespace

std::shared_ptr<const Tokenizer> load_tokenizer(const ModelFiles& files, const LoadOptions& options,
                                                std::string* tables) {
  const ConfigFiles config = read_config_files(files);
  return in_file(files.tokenizer, [&] {
    try {
      return load_from_json(files.tokenizer.content, config, options, tables);
    } catch (const InputError& error) {
      throw LoadError(std::string("an added token cannot be normalized: ") + error.what());
    }
  });
}

std::shared_ptr<const Tokenizer> restore_tokenizer(const ModelFiles& files,
                                                   const LoadOptions& options,
                                                   std::string_view tables) {
  const ConfigFiles config = read_config_files(files);
  TableReader in(tables);
  const JsonDocument outline(in.next<std::string>());
  PlannedModel model = restore_model(in, options.kernel);
  EncodingParts parts =
      read_parts(outline.root(), config, model.model->vocabulary().size(), options);
  return make_tokenizer(outline.root(), config, std::move(parts), std::move(model), options);
}

}  // namespace tokserve
