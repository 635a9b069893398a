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

// The server's limits on a request do not apply.
constexpr config::Limits kNoLimits = {.max_output_tokens = SIZE_MAX};

}  // namespace

// In each call, `arguments` are those of a library::fill_request().
class Tokenizer::Impl {
 public:
  Impl(std::unique_ptr<core::Model> model, const LoadOptions& options)
      : model_(std::move(model)), states_(options.cache_bytes) {}

  [[nodiscard]] const core::Model& model() const noexcept { return *model_; }

  void encode(std::span<Encoding> encodings, const auto&... arguments) const {
    core::CallContext call(states_);
    const core::EncodeRequest& request = fill(call, arguments...);
    const core::EncodePlan plan = core::plan_encoding(request.options, *model_, kNoLimits);
    library::fill_encodings(call.tasks().encode.run(request, plan, call), request.options,
                            encodings);
  }

  [[nodiscard]] std::size_t count(const auto&... arguments) const {
    core::CallContext call(states_);
    return call.tasks().encode.count(fill(call, arguments...), call);
  }

  [[nodiscard]] std::string render(const ChatInput& input) const {
    core::CallContext call(states_);
    return std::string(call.tasks().encode.render(fill(call, input, EncodeOptions()), call));
  }

  [[nodiscard]] std::vector<TextChunk> chunk(std::string_view text,
                                             const ChunkOptions& options) const {
    const core::ChunkRequest request = library::chunk_request(*model_, text, options);
    core::CallContext call(states_);
    return library::public_chunks(request, call.tasks().chunk.run(request, kNoLimits, call));
  }

 private:
  const core::EncodeRequest& fill(core::CallContext& call, const auto&... arguments) const {
    core::EncodeRequest& request = call.tasks().request;
    request.model = model_.get();
    library::fill_request(arguments..., request);
    return request;
  }

  std::unique_ptr<core::Model> model_;
  mutable core::CallStates states_;
};

struct DecodeStream::Impl {
  std::shared_ptr<const tokenizers::Tokenizer> tokenizer;
  tokenizers::DecodeStream stream;
};

DecodeStream::DecodeStream(std::unique_ptr<Impl> impl) noexcept : impl_(std::move(impl)) {}
DecodeStream::DecodeStream(DecodeStream&&) noexcept = default;
DecodeStream& DecodeStream::operator=(DecodeStream&&) noexcept = default;
DecodeStream::~DecodeStream() = default;

std::string DecodeStream::step(TokenId id) { return step(std::span(&id, 1)); }

std::string DecodeStream::step(std::span<const TokenId> ids) {
  return with_public_errors([&] { return impl_->stream.step(ids); });
}

std::string DecodeStream::flush() {
  return with_public_errors([&] { return impl_->stream.flush(); });
}

Tokenizer::Tokenizer(const std::filesystem::path& path, const LoadOptions& options)
    : impl_(std::make_shared<const Impl>(with_public_errors([&] {
                                           return core::load_files(
                                               tokenizers::read_model_files(path), path.string());
                                         }),
                                         options)) {}

Tokenizer Tokenizer::from_source(std::string_view source, const SourceOptions& source_options,
                                 const LoadOptions& options) {
  const core::LoadRequest request{
      .source = std::string(source),
      .sha256 = source_options.sha256,
      .chat_template = source_options.chat_template,
      .rank_file = {source_options.encoding, source_options.pattern, source_options.special_tokens},
      .cache_dir = source_options.cache_dir,
      .compiled_cache = source_options.compiled_cache};
  Tokenizer tokenizer;
  tokenizer.impl_ = std::make_shared<const Impl>(
      with_public_errors([&] { return core::load_source(request); }), options);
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

DecodeStream Tokenizer::decode_stream(const DecodeOptions& options,
                                      std::span<const TokenId> prompt) const {
  const core::Model& model = impl_->model();
  tokenizers::DecodeStream stream(model.tokenizer(), options.skip_special_tokens);
  with_public_errors([&] { stream.pass_over(prompt); });
  return DecodeStream(std::make_unique<DecodeStream::Impl>(
      DecodeStream::Impl{model.shared_tokenizer(), std::move(stream)}));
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
