#include "tokenizers/formats/sentencepiece/class_spec.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/errors.hpp"
#include "base/messages.hpp"
#include "tokenizers/formats/sentencepiece/class_model.hpp"

namespace tokserve::tokenizers {
namespace {

// The stages before and after the model.
class ClassStages {
 public:
  ClassStages(const PieceClass& of_class, const ModelProto& model, spec::Components& components)
      : kind_(of_class.kind),
        arguments_(of_class.arguments),
        model_(model),
        normalizers_(components.normalizers.steps),
        pre_tokenizers_(components.pre_tokenizers.steps),
        decoders_(components.decoders) {}

  void add() {
    using enum PieceClass::Kind;
    switch (kind_) {
      case kLlama: return add_llama();
      case kGemma:
        normalizers_.emplace_back(spec::Replace{{" "}, "▁"});
        pre_tokenizers_.emplace_back(spec::Split{{" "}, SplitBehavior::kMergedWithPrevious});
        return add_byte_decoders(true);
      case kGeneric:
        add_charsmap();
        normalizers_.emplace_back(spec::Replace{{" "}, "▁"});
        return add_byte_decoders(model_.pieces.byte_fallback);
      case kDebertaV2: return add_deberta();
      case kMBart: return add_words(true);
      case kMBart50:
      case kNllb:
        add_charsmap();
        normalizers_.emplace_back(spec::Replace{{" {2,}", /*is_regex=*/true}, " "});
        return add_metaspace(spec::PrependScheme::kAlways);
      case kAlbert:
      case kXlNet: add_albert_normalizers(); break;
      case kT5:
      case kXlmRoberta:
      case kCamembert: break;
    }
    add_charsmap();
    add_words(kind_ == kT5 || kind_ == kXlNet || arguments_.is_on("add_prefix_space", true));
  }

 private:
  void add_charsmap() {
    if (!model_.normalizer.charsmap.empty())
      normalizers_.emplace_back(spec::Precompiled{model_.normalizer.charsmap, "normalizer_spec"});
  }

  void add_metaspace(spec::PrependScheme scheme) {
    pre_tokenizers_.emplace_back(spec::Metaspace{.prepend_scheme = scheme});
    decoders_.emplace_back(spec::Metaspace{.prepend_scheme = scheme});
  }

  void add_words(bool adds_prefix) {
    pre_tokenizers_.emplace_back(spec::WhitespaceSplit{});
    add_metaspace(adds_prefix ? spec::PrependScheme::kAlways : spec::PrependScheme::kNever);
  }

  void add_byte_decoders(bool has_bytes) {
    decoders_.emplace_back(spec::Replace{{"▁"}, " "});
    if (!has_bytes) return;
    decoders_.emplace_back(spec::ByteFallback{});
    decoders_.emplace_back(spec::Fuse{});
  }

  void add_llama() {
    using enum spec::PrependScheme;
    const bool adds_prefix = arguments_.switch_or("add_prefix_space", true);
    const spec::PrependScheme where = arguments_.is_on("legacy", false) ? kAlways : kFirst;
    pre_tokenizers_.emplace_back(
        spec::Metaspace{U'▁', adds_prefix ? where : kNever, /*split=*/false});
    add_byte_decoders(true);
    if (adds_prefix) decoders_.emplace_back(spec::StripDecoder{.start = 1});
  }

  void add_deberta() {
    using enum spec::PrependScheme;
    if (arguments_.is_on("do_lower_case", false)) normalizers_.emplace_back(spec::Lowercase{});
    normalizers_.emplace_back(spec::Replace{{R"(\s{2,}|[\n\r\t])", /*is_regex=*/true}, " "});
    normalizers_.emplace_back(UnicodeForm::kNfc);
    normalizers_.emplace_back(spec::Strip{.left = false});
    if (arguments_.is_on("split_by_punct", false))
      pre_tokenizers_.emplace_back(spec::Punctuation{});
    add_metaspace(arguments_.is_on("add_prefix_space", true) ? kAlways : kFirst);
  }

  void add_albert_normalizers() {
    const bool is_albert = kind_ == PieceClass::Kind::kAlbert;
    normalizers_.emplace_back(spec::Replace{{"``"}, "\""});
    normalizers_.emplace_back(spec::Replace{{"''"}, "\""});
    // XLNet's class takes keep_accents, and makes no use of it.
    if (!is_albert || !arguments_.is_on("keep_accents", false)) {
      normalizers_.emplace_back(UnicodeForm::kNfkd);
      normalizers_.emplace_back(spec::StripAccents{});
    }
    if (arguments_.is_on("do_lower_case", is_albert)) normalizers_.emplace_back(spec::Lowercase{});
  }

  PieceClass::Kind kind_;
  const ClassArguments& arguments_;
  const ModelProto& model_;
  std::vector<spec::Normalizer>& normalizers_;
  std::vector<spec::PreTokenizer>& pre_tokenizers_;
  std::vector<spec::Decoder>& decoders_;
};

// The tokens around a text, and around a pair.
class ClassTemplate {
 public:
  ClassTemplate(const PieceClass& of_class, const TokenizerSpec& read)
      : kind_(of_class.kind), arguments_(of_class.arguments), read_(read) {}

  [[nodiscard]] TemplateStep make() const {
    using enum PieceClass::Kind;
    switch (kind_) {
      case kT5: {
        const TemplatePiece end = spelled_as("</s>", role("eos_token"));
        return {{text(0), end}, {text(0), end, text(1), end}};
      }
      case kXlmRoberta:
      case kCamembert: {
        const TemplatePiece start = role("bos_token");
        const TemplatePiece end = role("eos_token");
        return {{start, text(0), end}, {start, text(0), end, end, text(1), end}};
      }
      case kAlbert:
        if (arguments_.switches.contains("add_bos_token") ||
            arguments_.switches.contains("add_eos_token"))
          break;
        return like_bert(spelled_as("[CLS]", role("cls_token")),
                         spelled_as("[SEP]", role("sep_token")));
      case kDebertaV2: return like_bert(role("cls_token"), role("sep_token"));
      case kXlNet: {
        const TemplatePiece sep = role("sep_token");
        const TemplatePiece cls = typed(role("cls_token"), 2);
        return {{text(0), sep, cls}, {text(0), sep, typed(text(1), 1), typed(sep, 1), cls}};
      }
      case kMBart: return with_language("en_XX", /*is_last=*/true);
      case kMBart50: return with_language("en_XX", /*is_last=*/false);
      case kNllb: return with_language("eng_Latn", arguments_.is_on("legacy_behaviour", false));
      case kGeneric:
      case kLlama:
      case kGemma: break;
    }
    return arguments_.template_of_bos_and_eos(read_.components.added_tokens);
  }

 private:
  static TemplatePiece text(std::size_t input) {
    TemplatePiece piece(1);
    piece[0].input = input;
    return piece;
  }
  static TemplatePiece typed(TemplatePiece piece, std::uint32_t type_id) {
    piece[0].type_id = type_id;
    return piece;
  }
  static TemplatePiece spelled_as(std::string_view token, TemplatePiece piece) {
    piece[0].token = token;
    return piece;
  }
  [[nodiscard]] TemplatePiece role(std::string_view name) const {
    return {arguments_.item_of_role(name, read_.components.added_tokens)};
  }

  static TemplateStep like_bert(const TemplatePiece& cls, const TemplatePiece& sep) {
    return {{cls, text(0), sep}, {cls, text(0), sep, typed(text(1), 1), typed(sep, 1)}};
  }

  [[nodiscard]] TemplateStep with_language(const std::string& usual, bool is_last) const {
    TemplatePiece language(1);
    const std::string& code = language[0].token = arguments_.source_language.value_or(usual);
    const std::vector<AddedToken>& added = read_.components.added_tokens;
    const auto token = std::ranges::find(added, code, &AddedToken::content);
    const auto id = token != added.end() ? token->id : spec::vocabulary_of(read_.model).find(code);
    if (!id) {
      throw LoadError("the src_lang " + in_quotes(code) + " is no token of the model; list the " +
                      "languages in additional_special_tokens of tokenizer_config.json");
    }
    language[0].id = *id;
    const TemplatePiece end = role("eos_token");
    if (is_last) return {{text(0), end, language}, {text(0), text(1), end, language}};
    return {{language, text(0), end}, {language, text(0), text(1), end}};
  }

  PieceClass::Kind kind_;
  const ClassArguments& arguments_;
  const TokenizerSpec& read_;
};

}  // namespace

TokenizerSpec spec_of_class(const PieceClass& of_class, const ModelProto& model) {
  TokenizerSpec read{model_of_class(of_class, model), {}};
  const Vocabulary& vocabulary = spec::vocabulary_of(read.model);
  ClassStages(of_class, model, read.components).add();
  read.components.added_tokens =
      of_class.arguments.numbered_tokens(vocabulary, vocabulary.id_limit());
  read.components.post_processors = {ClassTemplate(of_class, read).make()};
  return read;
}

}  // namespace tokserve::tokenizers
