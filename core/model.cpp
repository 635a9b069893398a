#include "core/model.hpp"

#include <filesystem>
#include <fstream>
#include <iterator>
#include <system_error>
#include <utility>

#include "base/errors.hpp"
#include "chat/find_control_tokens.hpp"

namespace tokserve::core {
namespace {

std::uint64_t next_load_number() noexcept {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

RequestOptions over_config(RequestOptions options, const tokenizers::ModelConfig& config) {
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

std::optional<tokenizers::ModelFile> configured_template(const config::ModelSettings& settings) {
  const std::string& given = settings.chat_template;
  if (given.empty()) return std::nullopt;
  if (given.find("{{") != std::string::npos || given.find("{%") != std::string::npos) {
    return tokenizers::ModelFile{"the chat_template setting", given};
  }
  std::error_code error;
  std::ifstream file;
  if (std::filesystem::is_regular_file(given, error)) file.open(given, std::ios::binary);
  if (!file.is_open()) {
    throw LoadError(settings.name + ": its chat_template is neither Jinja nor a file that can be " +
                    "read: " + given);
  }
  return tokenizers::ModelFile{given, {std::istreambuf_iterator<char>(file), {}}};
}

}  // namespace

Model::Model(const config::ModelSettings& settings, const sources::FetchedModel& fetched,
             BuiltTokenizer built, RequestOptions defaults)
    : name_(settings.name),
      source_(fetched.source),
      revision_(fetched.revision),
      hash_(std::move(built.hash)),
      is_from_cache_(built.is_from_cache),
      warnings_(fetched.warnings),
      tokenizer_config_(fetched.files.tokenizer_config ? fetched.files.tokenizer_config->content
                                                       : ""),
      special_tokens_map_(
          fetched.files.special_tokens_map ? fetched.files.special_tokens_map->content : ""),
      load_number_(next_load_number()),
      tokenizer_(std::move(built.tokenizer)),
      chat_(std::make_shared<chat::ChatTemplates>(fetched.files, tokenizer_->config(),
                                                  configured_template(settings))),
      family_(settings.chat_template.empty() ? chat::Family::of(fetched.files, *tokenizer_)
                                             : std::nullopt),
      control_tokens_(chat::find_control_tokens(*tokenizer_, *chat_)),
      special_tokens_(chat::special_control_tokens(*tokenizer_)),
      message_rule_(chat::MessageRule::of(fetched.files, *tokenizer_)),
      max_length_(settings.model_max_length ? settings.model_max_length
                                            : tokenizer_->config().model_max_length),
      has_own_max_length_(settings.model_max_length.has_value()),
      defaults_(over_config(std::move(defaults), tokenizer_->config())),
      pool_(settings.pool_size) {
  warnings_.insert(warnings_.end(), built.warnings.begin(), built.warnings.end());
  const std::vector<std::string>& more = tokenizer_->config().warnings;
  warnings_.insert(warnings_.end(), more.begin(), more.end());
  warnings_.insert(warnings_.end(), chat_->warnings().begin(), chat_->warnings().end());
}

Model::Model(const Model& base, std::shared_ptr<const tokenizers::Tokenizer> tokenizer,
             std::shared_ptr<const chat::ChatTemplates> chat)
    : name_(base.name_),
      is_from_cache_(base.is_from_cache_),
      warnings_(chat->warnings()),
      load_number_(base.load_number_),
      variant_number_(next_load_number()),
      tokenizer_(std::move(tokenizer)),
      chat_(std::move(chat)),
      family_(base.family_),
      control_tokens_(chat::find_control_tokens(*tokenizer_, *chat_)),
      special_tokens_(chat::special_control_tokens(*tokenizer_)),
      message_rule_(base.message_rule_),
      max_length_(base.max_length_),
      has_own_max_length_(base.has_own_max_length_),
      defaults_(base.defaults_),
      pool_(1) {}

}  // namespace tokserve::core
