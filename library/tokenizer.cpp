#include <cstdint>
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

BuiltTokenizer build_from(const std::filesystem::path& path) {
  BuiltTokenizer built;
  built.tokenizer = load_tokenizer(read_model_files(path));
  return built;
}

}  // namespace

class Tokenizer::Impl {
 public:
  // The model is the server's, so that defaults and options cannot come to mean something else.
  // It is given no files, since it would only look in them for chat templates.
  Impl(const std::filesystem::path& path, const LoadOptions& options)
      : model_({}, {}, build_from(path), {}), states_(options.cache_bytes) {}

  [[nodiscard]] const Model& model() const noexcept { return model_; }

  void encode(std::span<const Input> inputs, bool is_batch, const EncodeOptions& given,
              std::span<Encoding> encodings) const {
    const RequestOptions options = request_options(given, model_);
    const EncodePlan plan = plan_encoding(options, model_, {.max_output_tokens = SIZE_MAX});
    const CallStates::Borrowed state = states_.borrow();
    fill_batch_input(inputs, is_batch, state->input);
    state->instance.configure(plan.truncation, plan.padding);
    state->encoder.start(model_.tokenizer(), state->input, plan.options);
    while (!state->encoder.step(state->instance.resources(state->cache), Instance::kStepBytes)) {
    }
    fill_encodings(state->encoder.result(), options, encodings);
  }

 private:
  Model model_;
  mutable CallStates states_;
};

Tokenizer::Tokenizer(const std::filesystem::path& path, const LoadOptions& options)
    : impl_(with_public_errors([&] { return std::make_shared<const Impl>(path, options); })) {}

Encoding Tokenizer::encode(const Input& input, const EncodeOptions& options) const {
  Encoding encoding;
  with_public_errors(
      [&] { impl_->encode({&input, 1}, /*is_batch=*/false, options, {&encoding, 1}); });
  return encoding;
}

std::vector<Encoding> Tokenizer::encode_batch(const std::vector<Input>& inputs,
                                              const EncodeOptions& options) const {
  std::vector<Encoding> encodings(inputs.size());
  with_public_errors([&] { impl_->encode(inputs, /*is_batch=*/true, options, encodings); });
  return encodings;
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
