#include <cstdint>
#include <memory>
#include <utility>

#include "library/bridge.hpp"

namespace tokserve::inline v1 {
namespace {

// The engine's exceptions are hidden from the caller, who could not catch them by type.
template <typename Work>
auto with_public_errors(Work work) {
  try {
    return work();
  } catch (const engine::LoadError& error) {
    throw LoadError(error.what());
  } catch (const engine::InputError& error) {
    throw InputError(error.what());
  }
}

// Nothing is fetched, and nothing stored.
std::unique_ptr<core::Model> load_path(const std::filesystem::path& path) {
  config::Settings settings;
  settings.kernel = tokenizers::best_kernel();
  settings.compiled_cache = false;
  return core::build_model({{}, {}, {tokenizers::read_model_files(path), path.string(), {}, {}}},
                           settings);
}

std::unique_ptr<core::Model> load_source(std::string_view source, const SourceOptions& options) {
  const config::Environment environment = config::Environment::of_this_process();
  config::Settings settings;
  settings.kernel = tokenizers::best_kernel();
  settings.compiled_cache = options.compiled_cache;
  settings.cache_dir = options.cache_dir;
  if (settings.cache_dir.empty()) {
    settings.cache_dir = environment.get("TOKSERVE_CACHE_DIR")
                             .value_or(config::default_cache_dir(environment).string());
  }
  config::ModelSettings model;
  model.name = config::without_secrets(source);
  model.source = source;
  model.sha256 = config::lower_case(options.sha256);
  model.chat_template = options.chat_template;
  model.rank_file = {options.encoding, options.pattern, options.special_tokens};
  sources::ModelFetcher fetcher(
      {.cache_dir = settings.cache_dir, .environment = environment, .progress = nullptr});
  return core::build_model(core::fetch_model_parts(model, fetcher), settings);
}

// The server's limits on a request do not apply.
constexpr config::Limits kNoLimits = {.max_output_tokens = SIZE_MAX};

const tokenizers::EncodedBatch& run_plan(library::CallState& state, const core::EncodePlan& plan) {
  return state.tasks->encode.run(state.tasks->request, plan, state.context);
}

}  // namespace

// In each call, `arguments` are those of a library::fill_request().
class Tokenizer::Impl {
 public:
  Impl(std::unique_ptr<core::Model> model, const LoadOptions& options)
      : model_(std::move(model)), states_(options.cache_bytes) {}

  [[nodiscard]] const core::Model& model() const noexcept { return *model_; }

  void encode(std::span<Encoding> encodings, const auto&... arguments) const {
    const library::CallStates::Borrowed state = borrow_for(arguments...);
    const core::RequestOptions& options = state->tasks->request.options;
    library::fill_encodings(run_plan(*state, core::plan_encoding(options, *model_, kNoLimits)),
                            options, encodings);
  }

  [[nodiscard]] std::size_t count(const auto&... arguments) const {
    const library::CallStates::Borrowed state = borrow_for(arguments...);
    return run_plan(*state, core::plan_counting(state->tasks->request.options, *model_))
        .total_length();
  }

  [[nodiscard]] std::string render(const ChatInput& input) const {
    const library::CallStates::Borrowed state = borrow_for(input, EncodeOptions());
    return std::string(state->tasks->encode.render(state->tasks->request, state->context));
  }

  [[nodiscard]] std::vector<TextChunk> chunk(std::string_view text,
                                             const ChunkOptions& options) const {
    const core::ChunkRequest request = library::chunk_request(*model_, text, options);
    const library::CallStates::Borrowed state = states_.borrow();
    return library::public_chunks(request,
                                  state->tasks->chunk.run(request, kNoLimits, state->context));
  }

 private:
  [[nodiscard]] library::CallStates::Borrowed borrow_for(const auto&... arguments) const {
    library::CallStates::Borrowed state = states_.borrow();
    state->tasks->request.model = model_.get();
    library::fill_request(arguments..., state->tasks->request);
    return state;
  }

  std::unique_ptr<core::Model> model_;
  mutable library::CallStates states_;
};

Tokenizer::Tokenizer(const std::filesystem::path& path, const LoadOptions& options)
    : impl_(std::make_shared<const Impl>(with_public_errors([&] { return load_path(path); }),
                                         options)) {}

Tokenizer Tokenizer::from_source(std::string_view source, const SourceOptions& source_options,
                                 const LoadOptions& options) {
  Tokenizer tokenizer;
  tokenizer.impl_ = std::make_shared<const Impl>(
      with_public_errors([&] { return load_source(source, source_options); }), options);
  return tokenizer;
}

Encoding Tokenizer::encode(const Input& input, const EncodeOptions& options) const {
  Encoding encoding;
  with_public_errors(
      [&] { impl_->encode({&encoding, 1}, std::span(&input, 1), /*is_batch=*/false, options); });
  return encoding;
}

std::vector<Encoding> Tokenizer::encode_batch(const std::vector<Input>& inputs,
                                              const EncodeOptions& options) const {
  std::vector<Encoding> encodings(inputs.size());
  with_public_errors([&] { impl_->encode(encodings, inputs, /*is_batch=*/true, options); });
  return encodings;
}

Encoding Tokenizer::encode_chat(const ChatInput& input, const EncodeOptions& options) const {
  Encoding encoding;
  with_public_errors([&] { impl_->encode({&encoding, 1}, input, options); });
  return encoding;
}

std::string Tokenizer::render_chat(const ChatInput& input) const {
  return with_public_errors([&] { return impl_->render(input); });
}

std::size_t Tokenizer::count(const Input& input, const EncodeOptions& options) const {
  return with_public_errors(
      [&] { return impl_->count(std::span(&input, 1), /*is_batch=*/false, options); });
}

std::size_t Tokenizer::count_chat(const ChatInput& input, const EncodeOptions& options) const {
  return with_public_errors([&] { return impl_->count(input, options); });
}

std::vector<TextChunk> Tokenizer::chunk(std::string_view text, const ChunkOptions& options) const {
  return with_public_errors([&] { return impl_->chunk(text, options); });
}

std::string Tokenizer::decode(std::span<const TokenId> ids, const DecodeOptions& options) const {
  return with_public_errors(
      [&] { return impl_->model().tokenizer().decode(ids, options.skip_special_tokens); });
}

std::optional<TokenId> Tokenizer::token_to_id(std::string_view token) const {
  return impl_->model().tokenizer().token_to_id(token.empty() ? "" : token);  // It may be null.
}

std::optional<std::string> Tokenizer::id_to_token(TokenId id) const {
  return std::optional<std::string>(impl_->model().tokenizer().id_to_token(id));
}

std::size_t Tokenizer::vocabulary_size() const {
  return impl_->model().tokenizer().vocabulary_size();
}

std::optional<std::size_t> Tokenizer::model_max_length() const {
  return impl_->model().max_length();
}

std::vector<std::string> Tokenizer::warnings() const { return impl_->model().warnings(); }

}  // namespace tokserve::inline v1
