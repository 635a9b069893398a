#include "tokenizers/formats/base64.hpp"
#include "tokenizers/formats/tokenizer_json/components.hpp"

namespace tokserve::tokenizers {
namespace {

std::string read_base64(const JsonNode& node) {
  std::string bytes;
  if (!decode_base64(node.string(), bytes)) node.fail("must be in base64");
  return bytes;
}

spec::BertNormalizer read_bert(const JsonNode& node) {
  spec::BertNormalizer bert;
  bert.lowercase = node["lowercase"].boolean();
  if (node["strip_accents"]) bert.strip_accents = node["strip_accents"].boolean();
  bert.clean_text = node["clean_text"].boolean();
  bert.handle_chinese_chars = node["handle_chinese_chars"].boolean();
  return bert;
}

spec::Normalizer read_normalizer_step(const JsonNode& node, const std::string& type) {
  if (type == "NFC") return UnicodeForm::kNfc;
  if (type == "NFD") return UnicodeForm::kNfd;
  if (type == "NFKC") return UnicodeForm::kNfkc;
  if (type == "NFKD") return UnicodeForm::kNfkd;
  if (type == "BertNormalizer" || type == "Bert") return read_bert(node);
  if (type == "Lowercase") return spec::Lowercase{};
  if (type == "StripAccents") return spec::StripAccents{};
  if (type == "Nmt") return spec::Nmt{};
  if (type == "ByteLevel") return spec::ByteLevelNormalizer{};
  if (type == "Strip")
    return spec::Strip{node["strip_left"].boolean(), node["strip_right"].boolean()};
  if (type == "Prepend") return spec::Prepend{node["prepend"].string()};
  if (type == "Replace") return read_replace(node);
  if (type != "Precompiled") refuse_type(node, type);
  return spec::Precompiled{read_base64(node["precompiled_charsmap"]), node.path()};
}

}  // namespace

spec::Steps<spec::Normalizer> read_normalizer(const JsonNode& node) {
  const TypesByKey by_key = {
      {"clean_text", "BertNormalizer"},        {"strip_left", "Strip"}, {"normalizers", "Sequence"},
      {"precompiled_charsmap", "Precompiled"}, {"pattern", "Replace"},  {"prepend", "Prepend"}};
  return read_steps(node, "normalizers", by_key, read_normalizer_step);
}

}  // namespace tokserve::tokenizers
