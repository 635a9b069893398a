#include "tokenizers/formats/sentencepiece/class_model.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "base/string_list.hpp"
#include "base/utf8.hpp"
#include "tokenizers/formats/merges.hpp"

namespace tokserve::tokenizers {
namespace {

class UnigramOfClass {
 public:
  UnigramOfClass(const PieceClass& of_class, const ModelProto& model)
      : class_(of_class), model_(model) {}

  UnigramDefinition make() && {
    using enum PieceClass::Kind;
    switch (class_.kind) {
      case kXlmRoberta:
      case kMBart: return like_fairseq("bos_token");
      case kMBart50: return like_fairseq("cls_token");
      case kCamembert: return like_camembert();
      default: break;
    }
    add_pieces_from(0);
    if (class_.kind == kT5) return with_unknown(2);
    if (class_.kind == kAlbert) return with_unknown(1);
    if (class_.kind == kGeneric) unigram_.byte_fallback = model_.pieces.byte_fallback;
    const auto named =
        class_.kind == kDebertaV2 ? unigram_.pieces.find(token("unk_token")) : std::nullopt;
    return with_unknown(named && unigram_.scores[*named] == 0 ? std::int64_t{*named}
                                                              : model_.unk_id);
  }

 private:
  [[nodiscard]] const std::string& token(std::string_view role) const {
    return class_.arguments.token_of_role(role);
  }

  void add(std::string_view piece, double score = 0) {
    unigram_.pieces.add(piece, unigram_.scores.size());
    unigram_.scores.push_back(score);
  }
  // And those that the class appends.
  void add_pieces_from(TokenId first) {
    model_.pieces.pieces.for_each([&](std::string_view piece, TokenId id) {
      if (id >= first) add(piece, model_.pieces.scores[id]);
    });
    for (const std::string& piece : class_.appended_pieces) add(piece);
  }

  UnigramDefinition with_unknown(std::int64_t id) {
    if (id < 0 || id >= std::ssize(unigram_.scores))
      throw LoadError("its class takes " + std::to_string(id) +
                      " for the unknown id, and that is no piece");
    unigram_.unknown = static_cast<TokenId>(id);
    return std::move(unigram_);
  }

  // Four tokens take the place of the first three pieces, so the others move up by one.
  UnigramDefinition like_fairseq(const char* first_role) {
    for (const char* role : {first_role, "pad_token", "eos_token", "unk_token"}) add(token(role));
    add_pieces_from(3);
    add(token("mask_token"));
    return with_unknown(3);
  }

  UnigramDefinition like_camembert() {
    if (model_.pieces.algorithm == PieceDefinition::Algorithm::kBpe)
      throw LoadError("it is a BPE model, which CamembertTokenizer does not take");
    add("<s>NOTUSED");
    add(token("pad_token"));
    add("</s>NOTUSED");
    add(token("unk_token"));
    add("<unk>NOTUSED", -100);
    add_pieces_from(1);
    add(token("mask_token"));
    return with_unknown(token("pad_token") == token("unk_token") ? 1 : 3);
  }

  const PieceClass& class_;
  const ModelProto& model_;
  UnigramDefinition unigram_;
};

// Each way to spell a piece as two others, in the order of the ids. The scores are not looked at.
StringList merges_by_id(const Vocabulary& pieces) {
  constexpr std::size_t kMostBytes = std::size_t{256} << 20U;  // Long pieces have very many ways.
  StringList names;
  pieces.for_each([&](std::string_view piece, TokenId /*id*/) {
    for (std::size_t at = 1; at < piece.size(); ++at) {
      if (utf8::is_continuation(piece[at]) || !pieces.find(piece.substr(0, at)) ||
          !pieces.find(piece.substr(at)))
        continue;
      names.push_back(piece.substr(0, at));
      names.push_back(piece.substr(at));
      if (names.joined().size() > kMostBytes)
        throw LoadError("the merges that its class makes of its pieces are over 256 MiB");
    }
  });
  return names;
}

Vocabulary vocabulary_of_nllb(const ClassArguments& arguments, const Vocabulary& pieces) {
  Vocabulary vocabulary;
  const auto add = [&vocabulary](std::string_view token, TokenId /*id*/ = 0) {
    if (!vocabulary.find(token)) vocabulary.add(token, vocabulary.size());
  };
  for (const char* role : {"bos_token", "pad_token", "eos_token", "unk_token"})
    add(arguments.token_of_role(role));
  if (vocabulary.size() < 4)
    throw LoadError("NllbTokenizer needs four different tokens for its first ids");
  pieces.for_each(add);
  return vocabulary;
}

// A new token that is declared with the id of a piece takes that piece's place.
Vocabulary with_declared_tokens(const ClassArguments& arguments, const Vocabulary& pieces) {
  Vocabulary vocabulary;
  pieces.for_each([&](std::string_view piece, TokenId id) {
    const auto declared = arguments.declared_tokens.find(id);
    const bool is_new = declared != arguments.declared_tokens.end() &&
                        !pieces.find(declared->second) && !vocabulary.find(declared->second);
    vocabulary.add(is_new ? declared->second : piece, id);
  });
  return vocabulary;
}

BpeDefinition bpe_of_class(const PieceClass& of_class, const ModelProto& model) {
  using enum PieceClass::Kind;
  const ClassArguments& arguments = of_class.arguments;
  const Vocabulary& pieces = model.pieces.pieces;
  BpeDefinition bpe;
  bpe.fuse_unknown = true;
  if (of_class.kind == kGeneric) {
    bpe.vocabulary = with_declared_tokens(arguments, pieces);
    bpe.unknown = model.unk_piece;
    bpe.byte_fallback = model.pieces.byte_fallback;
  } else {
    bpe.vocabulary = of_class.kind == kNllb ? vocabulary_of_nllb(arguments, pieces) : pieces;
    if (of_class.kind != kLlama) bpe.unknown = arguments.token_of_role("unk_token");
    bpe.byte_fallback = of_class.kind != kNllb;
  }
  bpe.merges = resolve_merges(merges_by_id(pieces), bpe.vocabulary, 0);
  return bpe;
}

}  // namespace

spec::Model model_of_class(const PieceClass& of_class, const ModelProto& model) {
  using enum PieceClass::Kind;
  const PieceClass::Kind kind = of_class.kind;
  const bool is_bpe = model.pieces.algorithm == PieceDefinition::Algorithm::kBpe;
  if (kind == kLlama || kind == kGemma || kind == kNllb || (kind == kGeneric && is_bpe))
    return bpe_of_class(of_class, model);
  if (kind == kGeneric && !of_class.arguments.declared_tokens.empty()) {
    throw LoadError("it is a Unigram model with added tokens, which transformers' generic class " +
                    of_class.name + " does not take");
  }
  return UnigramOfClass(of_class, model).make();
}

}  // namespace tokserve::tokenizers
