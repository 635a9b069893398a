#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/string_list.hpp"
#include "tokenizers/encoding/options.hpp"
#include "tokenizers/kernels/kernel.hpp"
#include "tokenizers/model_config.hpp"

namespace tokserve::tokenizers {

struct Pipeline;

// A loaded model. It is immutable, so any number of threads may share one. load_tokenizer()
// makes it, and a BatchEncoder encodes with it.
class Tokenizer {
 public:
  struct SpecialToken {
    std::string_view content;
    TokenId id;
  };

  Tokenizer(std::unique_ptr<const Pipeline> pipeline, ModelConfig config);
  ~Tokenizer();

  [[nodiscard]] const ModelConfig& config() const noexcept { return config_; }
  [[nodiscard]] const Pipeline& pipeline() const noexcept { return *pipeline_; }
  [[nodiscard]] Kernel kernel() const noexcept;

  // "BPE", "WordPiece", "Unigram" or "WordLevel".
  [[nodiscard]] std::string_view family() const noexcept;
  // Whether the pre-tokenizer is ByteLevel alone, which EncodeOptions::add_prefix_space needs.
  [[nodiscard]] bool accepts_prefix_space() const noexcept;

  // These count added tokens too. One that is looked for after normalization is spelled so.
  [[nodiscard]] std::size_t vocabulary_size() const noexcept;
  [[nodiscard]] std::optional<TokenId> token_to_id(std::string_view token) const noexcept;
  [[nodiscard]] std::optional<std::string_view> id_to_token(TokenId id) const noexcept;
  [[nodiscard]] std::vector<SpecialToken> special_tokens() const;  // In the order of their ids.
  // Above every id that encoding can give.
  [[nodiscard]] TokenId id_limit() const noexcept;

  // Whether the id has a token, or the model can emit it all the same: any below its vocab_size.
  [[nodiscard]] bool can_decode(TokenId id) const noexcept;
  // Gives valid UTF-8. An id without a token adds nothing. Throws InputError unless can_decode().
  [[nodiscard]] std::string decode(std::span<const TokenId> ids, bool skip_special_tokens) const;
  // The two halves of that: the string that an id adds, if any, and the text of such strings.
  [[nodiscard]] std::optional<std::string_view> token_to_decode(TokenId id,
                                                                bool skip_special_tokens) const;
  [[nodiscard]] std::string decode_tokens(StringList tokens) const;

 private:
  std::unique_ptr<const Pipeline> pipeline_;
  ModelConfig config_;
};

}  // namespace tokserve::tokenizers
