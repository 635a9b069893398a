#include "python/engine.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>

#include "base/errors.hpp"
#include "base/process.hpp"
#include "config/settings.hpp"
#include "core/loading/load_source.hpp"
#include "python/arguments.hpp"
#include "python/strings.hpp"
#include "python/unlocked.hpp"
#include "tokenizers/formats/load_pipeline.hpp"

namespace tokserve::python {
namespace {

Engine make_engine(std::shared_ptr<core::Model> model, std::size_t threads) {
  return {std::move(model), std::make_shared<core::CallStates>(config::Settings().cache_bytes),
          threads};
}

std::string read_bytes(nb::handle value, const std::string& name) {
  if (PyBytes_Check(value.ptr()) == 0) refuse_value(name, "bytes", value);
  return {PyBytes_AS_STRING(value.ptr()), static_cast<std::size_t>(PyBytes_GET_SIZE(value.ptr()))};
}

// A file's name need not be UTF-8.
std::string read_path(nb::handle value, const std::string& name) {
  if (!is_string(value)) refuse_value(name, "a string", value);
  std::string path = read_bytes(checked(PyUnicode_EncodeFSDefault(value.ptr())), name);
  if (path.find('\0') != std::string::npos) throw InputError(name + " holds a null byte", name);
  return path;
}

tokenizers::RankFileSettings read_rank_file(const nb::dict& given) {
  tokenizers::RankFileSettings settings;
  if (given.contains("encoding")) settings.encoding = read_string(given["encoding"], "encoding");
  if (given.contains("pattern")) settings.pattern = read_string(given["pattern"], "pattern");
  if (!given.contains("special_tokens")) return settings;
  for (const auto [token, id] : nb::cast<nb::dict>(given["special_tokens"])) {
    const std::optional<std::size_t> number = as_whole_number(id);
    if (!number || *number > UINT32_MAX) refuse_value("special_tokens", "a mapping to ids", id);
    settings.special_tokens.emplace(read_string(token, "a key of special_tokens"), *number);
  }
  return settings;
}

}  // namespace

Engine load(nb::handle source, nb::handle sha256, nb::handle chat_template, nb::handle cache_dir,
            bool compiled_cache, const nb::dict& rank_file, std::size_t threads) {
  const core::LoadRequest request{.source = read_path(source, "source"),
                                  .sha256 = read_string(sha256, "sha256"),
                                  .chat_template = read_string(chat_template, "chat_template"),
                                  .rank_file = read_rank_file(rank_file),
                                  .cache_dir = read_path(cache_dir, "cache_dir"),
                                  .compiled_cache = compiled_cache};
  if (request.source.empty()) throw InputError("source is empty", "source");
  Unlocked unlocked;
  return make_engine(core::load_source(request, [&unlocked] { unlocked.checkpoint(); }), threads);
}

Engine from_files(const nb::dict& files, nb::handle chat_template, const nb::dict& rank_file,
                  std::size_t threads) {
  const std::string source = "the files";
  tokenizers::FoundFiles found;
  for (const auto [key, content] : files) {
    const std::string name = read_string(key, "the name of a file");
    found.emplace(name, tokenizers::ModelFile{name, read_bytes(content, name)});
  }
  const std::string replacement = read_string(chat_template, "chat_template");
  const tokenizers::RankFileSettings settings = read_rank_file(rank_file);
  const Unlocked unlocked;
  return make_engine(
      core::load_files(tokenizers::assemble_model_files(std::move(found), source, settings), source,
                       replacement),
      threads);
}

Engine from_pipeline(const nb::bytes& tokenizer_json, std::optional<std::vector<double>> scores,
                     std::size_t threads) {
  std::string json = read_bytes(tokenizer_json, "tokenizer_json");
  const Unlocked unlocked;
  core::BuiltTokenizer built;
  built.tokenizer = tokenizers::load_pipeline(std::move(json), std::move(scores));
  return make_engine(std::make_unique<core::Model>(config::ModelSettings(), sources::FetchedModel(),
                                                   std::move(built), core::RequestOptions()),
                     threads);
}

Engine with_chat_template(const Engine& base, nb::handle source, const nb::dict& tokens) {
  const tokenizers::ModelFile file{"chat_template", read_string(source, "chat_template")};
  tokenizers::ModelConfig config;
  for (const auto [key, token] : tokens) {
    const std::string role = read_string(key, "the role of a token");
    config.template_tokens.push_back({role, read_string(token, role)});
  }
  const Unlocked unlocked;
  auto chat = std::make_shared<chat::ChatTemplates>(tokenizers::ModelFiles(), config, file);
  return {
      std::make_shared<core::Model>(*base.model, base.model->shared_tokenizer(), std::move(chat)),
      base.states, base.threads};
}

Engine with_post_processor(const Engine& base, const nb::bytes& json) {
  const std::string text = read_bytes(json, "json");
  const Unlocked unlocked;
  auto tokenizer = tokenizers::with_post_processor(base.tokenizer(), text);
  return {
      std::make_shared<core::Model>(*base.model, std::move(tokenizer), base.model->shared_chat()),
      base.states, base.threads};
}

Engine with_own_caches(const Engine& base, std::size_t threads) {
  return make_engine(base.model, threads);
}

void release_memory(const Engine& engine) {
  const Unlocked unlocked;
  engine.states->release_idle();
  return_free_memory();
}

nb::dict read_files(nb::handle source, nb::handle sha256, nb::handle cache_dir,
                    const nb::dict& rank_file) {
  const core::LoadRequest request{.source = read_path(source, "source"),
                                  .sha256 = read_string(sha256, "sha256"),
                                  .rank_file = read_rank_file(rank_file),
                                  .cache_dir = read_path(cache_dir, "cache_dir")};
  const tokenizers::ModelFiles files = [&request] {
    Unlocked unlocked;
    return core::fetch_source(request, [&unlocked] { unlocked.checkpoint(); });
  }();
  using Files = tokenizers::ModelFiles;
  nb::dict found;
  const auto add = [&](std::string_view name) {
    const tokenizers::ModelFile* const file = files.find(name);
    if (file == nullptr) return;
    found[make_string(name)] = nb::bytes(file->content.data(), file->content.size());
  };
  add(Files::kTokenizerName);
  std::ranges::for_each(Files::kVocabularyNames, add);
  std::ranges::for_each(Files::kOptionalNames, add);
  return found;
}

}  // namespace tokserve::python
