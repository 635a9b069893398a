#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "chat/chat_templates.hpp"
#include "chat/families/family.hpp"
#include "chat/message_rule.hpp"
#include "config/settings.hpp"
#include "core/request_options.hpp"
#include "core/runtime/instance_pool.hpp"
#include "sources/model_source.hpp"
#include "tokenizers/added_tokens/control_tokens.hpp"
#include "tokenizers/tokenizer.hpp"

namespace tokserve::core {

struct BuiltTokenizer {
  std::shared_ptr<const tokenizers::Tokenizer> tokenizer;
  std::string hash;  // As hash_of_files() gives it.
  bool is_from_cache = false;
  std::vector<std::string> warnings;
};

// A model as it is served: the shared tokenizer, its pool, and what is known about it.
// Any thread may use it.
class Model {
 public:
  struct Counters {
    std::atomic<std::uint64_t> tokens = 0;
    std::atomic<std::uint64_t> text_bytes = 0;
    std::atomic<std::uint64_t> truncated_texts = 0;
  };

  // `defaults` are the operator's, which beat those of the files. Throws LoadError.
  Model(const config::ModelSettings& settings, const sources::FetchedModel& fetched,
        BuiltTokenizer built, RequestOptions defaults);
  // A variant of `base`. Its tokenizer may differ only in the post-processor, so that the two can
  // share word caches. No files stand for it, so it has no source and no hash.
  Model(const Model& base, std::shared_ptr<const tokenizers::Tokenizer> tokenizer,
        std::shared_ptr<const chat::ChatTemplates> chat);

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] const std::string& source() const noexcept { return source_; }
  [[nodiscard]] const std::string& revision() const noexcept { return revision_; }
  // As hash_of_files() gives it.
  [[nodiscard]] const std::string& hash() const noexcept { return hash_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const noexcept { return warnings_; }
  // Whether its tables came from the compiled cache.
  [[nodiscard]] bool is_from_cache() const noexcept { return is_from_cache_; }
  // The text of its tokenizer_config.json, or empty.
  [[nodiscard]] const std::string& tokenizer_config() const noexcept { return tokenizer_config_; }
  // Likewise of its special_tokens_map.json.
  [[nodiscard]] const std::string& special_tokens_map() const noexcept {
    return special_tokens_map_;
  }
  [[nodiscard]] std::chrono::system_clock::time_point loaded_at() const noexcept {
    return loaded_at_;
  }
  // Only its variants have had it too, so it is safe as the key of a word cache.
  [[nodiscard]] std::uint64_t load_number() const noexcept { return load_number_; }
  // It is 0 for a loaded model, and no two variants have the same.
  [[nodiscard]] std::uint64_t variant_number() const noexcept { return variant_number_; }

  [[nodiscard]] const tokenizers::Tokenizer& tokenizer() const noexcept { return *tokenizer_; }
  [[nodiscard]] const chat::ChatTemplates& chat() const noexcept { return *chat_; }
  // The family whose renderer takes the place of the templates, or null. If it is not preferred,
  // that is only for a model without any.
  [[nodiscard]] const chat::Family* family(bool is_preferred) const noexcept {
    return family_ && (is_preferred || !has_template()) ? &*family_ : nullptr;
  }
  // The tokenizer and the templates, for a variant to share.
  [[nodiscard]] auto shared_tokenizer() const noexcept { return tokenizer_; }
  [[nodiscard]] auto shared_chat() const noexcept { return chat_; }
  // What a conversation's strings cannot spell, and the special tokens among those.
  [[nodiscard]] const tokenizers::ControlTokens& control_tokens(
      bool prefers_family = false) const noexcept {
    const chat::Family* used = family(prefers_family);
    return used != nullptr ? used->control_tokens() : control_tokens_;
  }
  [[nodiscard]] const tokenizers::ControlTokens& special_tokens() const noexcept {
    return special_tokens_;
  }
  // How its conversations are counted, if it is an encoding of OpenAI's and has no template. Or
  // null.
  [[nodiscard]] const chat::MessageRule* message_rule() const noexcept {
    return message_rule_ && !has_template() ? &*message_rule_ : nullptr;
  }
  [[nodiscard]] std::optional<std::size_t> max_length() const noexcept { return max_length_; }
  // Whether that is the operator's, which then beats every length in the files.
  [[nodiscard]] bool has_own_max_length() const noexcept { return has_own_max_length_; }
  // What a request starts from: the operator's defaults over those of the files.
  [[nodiscard]] const RequestOptions& defaults() const noexcept { return defaults_; }

  [[nodiscard]] InstancePool& pool() noexcept { return pool_; }
  [[nodiscard]] Counters& counters() noexcept { return counters_; }

 private:
  [[nodiscard]] bool has_template() const noexcept {
    return chat_->default_template() != nullptr || chat_->tool_use_template() != nullptr;
  }

  std::string name_;
  std::string source_;
  std::string revision_;
  std::string hash_;
  bool is_from_cache_;
  std::vector<std::string> warnings_;
  std::string tokenizer_config_;
  std::string special_tokens_map_;
  std::chrono::system_clock::time_point loaded_at_ = std::chrono::system_clock::now();
  std::uint64_t load_number_;
  std::uint64_t variant_number_ = 0;
  std::shared_ptr<const tokenizers::Tokenizer> tokenizer_;
  std::shared_ptr<const chat::ChatTemplates> chat_;
  std::optional<chat::Family> family_;  // The operator's own template leaves it none.
  tokenizers::ControlTokens control_tokens_;
  tokenizers::ControlTokens special_tokens_;
  std::optional<chat::MessageRule> message_rule_;
  std::optional<std::size_t> max_length_;
  bool has_own_max_length_;
  RequestOptions defaults_;
  InstancePool pool_;
  Counters counters_;
};

}  // namespace tokserve::core
