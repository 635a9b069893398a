#include "tokenizers/formats/gguf/token_list.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "base/errors.hpp"
#include "base/messages.hpp"
#include "base/utf8.hpp"

namespace tokserve::tokenizers::gguf {
namespace {

using Names = std::initializer_list<std::string_view>;

// llama.cpp makes nothing of a type that it does not know, as of an unused token.
PieceType type_of_number(std::int32_t number) {
  const bool is_known = number >= static_cast<std::int32_t>(PieceType::kNormal) &&
                        number <= static_cast<std::int32_t>(PieceType::kByte);
  return is_known ? static_cast<PieceType>(number) : PieceType::kUnused;
}

Vocabulary read_texts(const Metadata& metadata) {
  const auto texts = metadata.strings("tokenizer.ggml.tokens");
  if (!texts || texts->empty()) throw LoadError("it has no tokenizer.ggml.tokens");
  Vocabulary vocabulary;
  vocabulary.reserve(texts->size());
  for (std::size_t id = 0; id < texts->size(); ++id) {
    // llama.cpp reads them as C strings.
    const std::string_view text = (*texts)[id].substr(0, (*texts)[id].find('\0'));
    const auto fail = [&](std::string_view fault) {
      throw LoadError("tokenizer.ggml.tokens[" + std::to_string(id) + "]: " + in_quotes(text) +
                      " " + std::string(fault));
    };
    if (!utf8::is_valid(text)) fail("is not UTF-8");
    if (text.empty()) {
      vocabulary.add("[EMPTY_" + std::to_string(id) + "]", id);
    } else {
      vocabulary.add(text, id);
    }
    if (vocabulary.size() <= id) fail("comes twice");
  }
  return vocabulary;
}

// Many files give their tokens the wrong types, which llama.cpp mends by their names.
class TypeMender {
 public:
  TypeMender(const Metadata& metadata, TokenList& tokens) : metadata_(metadata), tokens_(tokens) {}

  void mend() {
    mark_infill_tokens();
    for (const std::string_view end : {"<|eot_id|>",
                                       "<|eot|>",
                                       "<|im_end|>",
                                       "<|end|>",
                                       "<|return|>",
                                       "<|call|>",
                                       "<|flush|>",
                                       "<|calls|>",
                                       "<end_of_turn>",
                                       "<|endoftext|>",
                                       "</s>",
                                       "<|eom_id|>",
                                       "<EOT>",
                                       "_<EOT>",
                                       "[EOT]",
                                       "[EOS]",
                                       "<|end_of_text|>",
                                       "<end_of_utterance>",
                                       "<eos>",
                                       "<turn|>",
                                       "<|tool_response>",
                                       "<｜end▁of▁sentence｜>",
                                       "[e~[",
                                       "<|ifm|im_end|>"}) {
      mark_special(end);
    }
    // The markers of Harmony's messages are to show in decoded text.
    for (const std::string_view marker :
         {"<|channel|>", "<|message|>", "<|start|>", "<|constrain|>"})
      set_type(marker, PieceType::kUserDefined);
    if (has_any({"<|call|>", "<|calls|>"}) && has_any({"<|return|>", "<|flush|>"}))
      set_type("<|end|>", PieceType::kUserDefined);
    if (has_any({"<|tool_response>", "<rfl:parameter name=\""}))
      set_type("</s>", PieceType::kNormal);
  }

 private:
  void mark_infill_tokens() {
    mark_unless_named({"fim_pre", "prefix"},
                      {"<|fim_prefix|>", "<fim-prefix>", "<fim_prefix>", "<｜fim▁begin｜>", "<PRE>",
                       "▁<PRE>", "<|code_prefix|>", "<|prefix|>"});
    mark_unless_named({"fim_suf", "suffix"},
                      {"<|fim_suffix|>", "<fim-suffix>", "<fim_suffix>", "<｜fim▁hole｜>", "<SUF>",
                       "▁<SUF>", "<|code_suffix|>", "<|suffix|>"});
    mark_unless_named({"fim_mid", "middle"},
                      {"<|fim_middle|>", "<fim-middle>", "<fim_middle>", "<｜fim▁end｜>", "<MID>",
                       "▁<MID>", "<|code_middle|>", "<|middle|>"});
    mark_unless_named({"fim_pad"}, {"<|fim_pad|>", "<fim-pad>", "<fim_pad>", "<PAD>", "[PAD]"});
    mark_unless_named({"fim_rep"},
                      {"<|fim_repo|>", "<|repo_name|>", "<fim-repo>", "<REPO>", "<reponame>"});
    mark_unless_named({"fim_sep"}, {"<|file_sep|>"});
  }

  // Of several spellings llama.cpp takes the one that its hash table has first. We take ours.
  void mark_unless_named(Names roles, Names spellings) {
    for (const std::string_view role : roles) {
      const auto id = metadata_.number("tokenizer.ggml." + std::string(role) + "_token_id");
      if (id && *id < tokens_.size()) return;
    }
    for (const std::string_view spelling : spellings) {
      if (has_any({spelling})) return mark_special(spelling);
    }
  }

  [[nodiscard]] bool has_any(Names names) const {
    return std::ranges::any_of(
        names, [this](std::string_view name) { return tokens_.vocabulary.find(name).has_value(); });
  }

  void mark_special(std::string_view name) {
    if (const auto id = tokens_.vocabulary.find(name)) tokens_.is_special[*id] = true;
  }

  void set_type(std::string_view name, PieceType type) {
    if (const auto id = tokens_.vocabulary.find(name)) {
      tokens_.types[*id] = type;
      tokens_.is_special[*id] = false;
    }
  }

  const Metadata& metadata_;
  TokenList& tokens_;
};

bool mentions(std::string_view text, Names parts) {
  return std::ranges::any_of(
      parts, [text](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

// The format has no place for these flags, so llama.cpp goes by the names of models.
void set_strips(const Metadata& metadata, std::vector<AddedToken>& added) {
  std::string name(metadata.string("general.name").value_or(""));
  for (char& c : name) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  if (mentions(metadata.string("tokenizer.ggml.pre").value_or(""),
               {"jina-v2-de", "jina-v2-es", "jina-v2-code"}) ||
      mentions(metadata.string("general.architecture").value_or(""),
               {"nomic-bert-moe", "jina-bert-v3"})) {
    for (AddedToken& token : added) token.lstrip = token.content == "<mask>";
  } else if (mentions(name, {"phi-3", "phi3"})) {
    for (AddedToken& token : added) {
      token.rstrip =
          token.content != "<unk>" && token.content != "<s>" && token.content != "<|endoftext|>";
    }
  } else if (mentions(name, {"modern-bert"})) {
    for (AddedToken& token : added) token.lstrip = token.content == "[MASK]";
  }
}

}  // namespace

TokenList read_token_list(const Metadata& metadata) {
  TokenList tokens{read_texts(metadata), {}, {}};
  const std::size_t count = tokens.vocabulary.size();
  const auto numbers = metadata.integers("tokenizer.ggml.token_type");
  if (numbers && numbers->size() < count)
    throw LoadError("tokenizer.ggml.token_type is shorter than tokenizer.ggml.tokens");
  for (std::size_t id = 0; id < count; ++id) {
    const PieceType type = numbers ? type_of_number((*numbers)[id]) : PieceType::kNormal;
    tokens.types.push_back(type);
    tokens.is_special.push_back(type == PieceType::kControl || type == PieceType::kUnknown);
  }
  TypeMender(metadata, tokens).mend();
  return tokens;
}

std::vector<AddedToken> read_added_tokens(const Metadata& metadata, const TokenList& tokens) {
  std::vector<AddedToken> added;
  for (TokenId id = 0; id < tokens.size(); ++id) {
    if (!tokens.is_added(id)) continue;
    AddedToken& token = added.emplace_back();
    token.content = tokens.text(id);
    token.special = tokens.is_special[id];
    token.id = id;
  }
  set_strips(metadata, added);
  return added;
}

}  // namespace tokserve::tokenizers::gguf
