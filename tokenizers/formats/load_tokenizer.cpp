#include "tokenizers/formats/load_tokenizer.hpp"

#include <algorithm>
#include <utility>

#include "tokenizers/compile/compile.hpp"
#include "tokenizers/compile/stored_spec.hpp"
#include "tokenizers/formats/apply_config.hpp"
#include "tokenizers/formats/class_template.hpp"
#include "tokenizers/formats/config_files.hpp"
#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/formats.hpp"
#include "tokenizers/formats/resolve_config.hpp"
#include "tokenizers/support/table_archive.hpp"

namespace tokserve::tokenizers {
namespace {

// The rest of the config needs the ids of added tokens, which compiling gives them.
std::shared_ptr<const Tokenizer> make_tokenizer(const ConfigFiles& config,
                                                const spec::Components& components,
                                                std::unique_ptr<Pipeline> pipeline) {
  if (auto replacement = class_template(config, components.defaults, *pipeline))
    pipeline->post_processor = std::move(*replacement);
  ModelConfig resolved = resolve_config(config, components, *pipeline);
  return std::make_shared<Tokenizer>(std::move(pipeline), std::move(resolved));
}

}  // namespace

std::shared_ptr<const Tokenizer> load_tokenizer(const ModelFiles& files, const LoadOptions& options,
                                                std::string* tables) {
  const ConfigFiles config = read_config_files(files);
  TokenizerSpec read = format_of(files).read(files);
  if (tables != nullptr) store_components(read.components, *tables);
  apply_config(config, spec::vocabulary_of(read.model).size(), read.components);
  return in_file(files.tokenizer, [&] {
    return make_tokenizer(config, read.components,
                          compile(read.components, std::move(read.model), options, tables));
  });
}

std::shared_ptr<const Tokenizer> restore_tokenizer(const ModelFiles& files,
                                                   const LoadOptions& options,
                                                   std::string_view tables) {
  const ConfigFiles config = read_config_files(files);
  TableReader in(tables);
  spec::Components components = restore_components(in);
  PlannedModel model = restore_model(in, options.kernel);
  apply_config(config, model.model->vocabulary().size(), components);
  return make_tokenizer(config, components, compile(components, std::move(model), options));
}

}  // namespace tokserve::tokenizers
