// The encodings of tiktoken 0.14, llama-models 0.3 and dashscope 2.0. scripts/compare_formats.py
// checks them against that code.
#include "tokenizers/formats/tiktoken/known_encodings.hpp"

#include <array>
#include <initializer_list>
#include <string>
#include <utility>

#include "tokenizers/pre_tokenizers/word_splitter.hpp"

namespace tokserve::tokenizers {
namespace {

// Special tokens of the form <|name|>, each with the id after that of the one before.
class BarredTokens {
 public:
  explicit BarredTokens(TokenId first_id) : next_id_(first_id) {}

  BarredTokens& at(TokenId id) {
    next_id_ = id;
    return *this;
  }
  BarredTokens& add(std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names)
      tokens_.emplace_back(std::string("<|").append(name).append("|>"), next_id_++);
    return *this;
  }
  // The stem with each number from `first` to `last`.
  BarredTokens& add_numbered(std::string_view stem, unsigned first, unsigned last) {
    for (unsigned n = first; n <= last; ++n) add({std::string(stem) + std::to_string(n)});
    return *this;
  }
  [[nodiscard]] SpecialTokenIds take() { return std::move(tokens_); }

 private:
  TokenId next_id_;
  SpecialTokenIds tokens_;
};

RankEncoding of_openai(std::string_view pattern, BarredTokens& tokens) {
  return {.pattern = std::string(pattern),
          .special_tokens = tokens.take(),
          .named_tokens = {{"eos_token", "<|endoftext|>"}}};
}

RankEncoding r50k_base(TokenId /*token_count*/) {
  return of_openai(kR50kRegex, BarredTokens(50256).add({"endoftext"}));
}

RankEncoding p50k_edit(TokenId /*token_count*/) {
  return of_openai(kR50kRegex, BarredTokens(50256)
                                   .add({"endoftext"})
                                   .at(50281)
                                   .add({"fim_prefix", "fim_middle", "fim_suffix"}));
}

RankEncoding cl100k_base(TokenId /*token_count*/) {
  return of_openai(kCl100kRegex, BarredTokens(100257)
                                     .add({"endoftext", "fim_prefix", "fim_middle", "fim_suffix"})
                                     .at(100276)
                                     .add({"endofprompt"}));
}

RankEncoding o200k_base(TokenId /*token_count*/) {
  return of_openai(kO200kRegex,
                   BarredTokens(199999).add({"endoftext"}).at(200018).add({"endofprompt"}));
}

// The id 200018 has two names, and decodes as the first.
RankEncoding o200k_harmony(TokenId /*token_count*/) {
  return of_openai(kO200kRegex, BarredTokens(200018)
                                    .add({"endofprompt"})
                                    .at(199998)
                                    .add({"startoftext", "endoftext"})
                                    .add_numbered("reserved_", 200000, 200001)
                                    .add({"return", "constrain", "reserved_200004", "channel",
                                          "start", "end", "message"})
                                    .add_numbered("reserved_", 200009, 200011)
                                    .add({"call"})
                                    .add_numbered("reserved_", 200013, 201087));
}

RankEncoding of_meta(std::string_view pattern, std::string pad_token, BarredTokens& tokens) {
  return {.pattern = std::string(pattern),
          .special_tokens = tokens.take(),
          .named_tokens = {{"bos_token", "<|begin_of_text|>"},
                           {"eos_token", "<|end_of_text|>"},
                           {"pad_token", std::move(pad_token)}},
          .text_limits = {.window = 400'000, .run = 25'000}};
}

RankEncoding llama3(TokenId token_count) {
  return of_meta(kLlama3Regex, "<|finetune_right_pad_id|>",
                 BarredTokens(token_count)
                     .add({"begin_of_text", "end_of_text"})
                     .add_numbered("reserved_special_token_", 0, 1)
                     .add({"finetune_right_pad_id", "step_id", "start_header_id", "end_header_id",
                           "eom_id", "eot_id", "python_tag", "image"})
                     .add_numbered("reserved_special_token_", 2, 245));
}

RankEncoding llama4(TokenId token_count) {
  constexpr std::string_view kText = "text_post_train_reserved_special_token_";
  constexpr std::string_view kVision = "vision_reserved_special_token_";
  return of_meta(
      kO200kRegex, "<|finetune_right_pad|>",
      BarredTokens(token_count)
          .add({"begin_of_text", "end_of_text", "fim_prefix", "fim_middle", "fim_suffix"})
          .add({"header_start", "header_end", "eom", "eot", "step"})
          .add_numbered(kText, 0, 5)
          .add({"python_start", "python_end", "finetune_right_pad"})
          .add_numbered(kText, 8, 68)
          .add({"image_start", "image_end"})
          .add_numbered(kVision, 0, 1)
          .add({"tile_x_separator", "tile_y_separator"})
          .add_numbered(kVision, 2, 5)
          .add({"image"})
          .add_numbered(kVision, 6, 6)
          .add({"patch"})
          .add_numbered(kVision, 7, 1047)
          .add_numbered("reasoning_reserved_special_token_", 0, 7)
          .add({"reasoning_thinking_start", "reasoning_thinking_end"})
          .add_numbered("reserved_special_token_", 0, 903));
}

RankEncoding qwen(TokenId /*token_count*/) {
  return {.pattern = std::string(kQwenRegex),
          .special_tokens = BarredTokens(151643)
                                .add({"endoftext", "im_start", "im_end"})
                                .add_numbered("extra_", 0, 204)
                                .take(),
          .named_tokens = {{"eos_token", "<|endoftext|>"}},
          .parses_special_tokens = true,
          .normalizes = true,
          .text_limits = {.window = 100'000, .ends_at_line = true}};
}

constexpr RankFingerprint kP50kFile{50280, 0x10C13049EAD1F3C2U, 0x8E504206E17DCC1CU};
constexpr RankFingerprint kO200kFile{199998, 0xF95F207A027B60C1U, 0xE73CBCEE36BDD900U};

constexpr std::array kKnownEncodings = {
    KnownEncoding{"r50k_base", {50256, 0x10C13049EAD1F3C2U, 0xC6F9E7E183479198U}, r50k_base},
    KnownEncoding{"p50k_base", kP50kFile, r50k_base},
    KnownEncoding{"p50k_edit", kP50kFile, p50k_edit},
    KnownEncoding{"cl100k_base", {100256, 0x48AC17B11CA00D0CU, 0x95E9C56EB8A1AFEAU}, cl100k_base},
    KnownEncoding{"o200k_base", kO200kFile, o200k_base},
    KnownEncoding{"o200k_harmony", kO200kFile, o200k_harmony},
    KnownEncoding{"llama3", {128000, 0x48AC17B11CA00D0CU, 0xBCD88929F554DFB3U}, llama3},
    KnownEncoding{"llama4", {200000, 0x9D6434FDCC84D501U, 0x90AD22FBE33DD466U}, llama4},
    KnownEncoding{"qwen", {151643, 0xB445CE778A828B74U, 0xE7FF1EE247CBBA1EU}, qwen},
};

}  // namespace

std::span<const KnownEncoding> known_encodings() noexcept { return kKnownEncodings; }

}  // namespace tokserve::tokenizers
