#include "core/model.hpp"

#include <utility>

#include "core/sources/sha256.hpp"
#include "tokenizers/formats/model_files.hpp"

namespace tokserve {
namespace {

std::uint64_t next_load_number() noexcept {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

std::string hash_of(const ModelFiles& files) {
  std::vector<std::string_view> contents = {files.tokenizer.content};
  for (const auto* file : {&files.tokenizer_config, &files.special_tokens_map, &files.config}) {
    if (file->has_value()) contents.emplace_back((*file)->content);
  }
  return sha256_hex(contents);
}

RequestOptions over_config(RequestOptions options, const ModelConfig& config) {
  const auto fill = [](auto& option, const auto& value) {
    if (!option.has_value()) option = value;
  };
  fill(options.add_special_tokens, true);
  fill(options.split_special_tokens, config.split_special_tokens);
  fill(options.truncation_side, config.truncation_side);
  fill(options.padding_side, config.padding_side);
  fill(options.pad_token, config.pad_token);
  fill(options.return_attention_mask, config.return_attention_mask);
  fill(options.return_token_type_ids, config.return_token_type_ids);
  return options;
}

}  // namespace

Model::Model(const ModelSettings& settings, const FetchedModel& fetched, RequestOptions defaults,
             Kernel kernel)
    : name_(settings.name),
      source_(fetched.source),
      revision_(fetched.revision),
      hash_(hash_of(fetched.files)),
      warnings_(fetched.warnings),
      load_number_(next_load_number()),
      tokenizer_(load_tokenizer(fetched.files, {.kernel = kernel})),
      max_length_(settings.model_max_length ? settings.model_max_length
                                            : tokenizer_->config().model_max_length),
      defaults_(over_config(std::move(defaults), tokenizer_->config())),
      pool_(settings.pool_size) {
  const std::vector<std::string>& more = tokenizer_->config().warnings;
  warnings_.insert(warnings_.end(), more.begin(), more.end());
}

}  // namespace tokserve
