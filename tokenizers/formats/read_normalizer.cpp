
#include "tokenizers/formats/components.hpp"
#include "tokenizers/normalizers/bert.hpp"
#include "tokenizers/normalizers/character_map.hpp"
#include "tokenizers/normalizers/edits.hpp"
#include "tokenizers/normalizers/precompiled.hpp"
#include "tokenizers/normalizers/unicode_form.hpp"

namespace tokserve {
namespace {

std::string read_base64(const JsonNode& node) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string_view text = node.string();
  while (text.ends_with('=')) text.remove_suffix(1);
  std::string bytes;
  std::size_t bits = 0;
  unsigned count = 0;
  for (const char c : text) {
    const std::size_t digit = kDigits.find(c);
    if (digit == std::string_view::npos) node.fail("must be in base64");
    bits = bits << 6U | digit;
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count);
  }
  return bytes;
}

BertNormalizerOptions read_bert(const JsonNode& node, const BertOverrides& overrides) {
  const bool lowercase = overrides.lowercase.value_or(node["lowercase"].boolean());
  const bool strip_accents = overrides.strip_accents ? overrides.strip_accents->value_or(lowercase)
                                                     : node["strip_accents"].boolean_or(lowercase);
  return {node["clean_text"].boolean(),
          overrides.handle_chinese_chars.value_or(node["handle_chinese_chars"].boolean()),
          strip_accents, lowercase};
}

NormalizerPtr read_step(const JsonNode& node, const std::string& type, const LoadOptions& options) {
  const Kernel kernel = options.kernel;
  if (type == "NFC") return make_unicode_form(UnicodeForm::kNfc, kernel);
  if (type == "NFD") return make_unicode_form(UnicodeForm::kNfd, kernel);
  if (type == "NFKC") return make_unicode_form(UnicodeForm::kNfkc, kernel);
  if (type == "NFKD") return make_unicode_form(UnicodeForm::kNfkd, kernel);
  if (type == "Lowercase") return make_lowercase(kernel);
  if (type == "StripAccents") return make_strip_accents(kernel);
  if (type == "Nmt") return make_nmt(kernel);
  if (type == "ByteLevel") return make_byte_level_normalizer();
  if (type == "Strip")
    return make_strip(node["strip_left"].boolean(), node["strip_right"].boolean());
  if (type == "Prepend") return make_prepend(node["prepend"].string());
  if (type == "Replace")
    return make_replace(read_pattern(node["pattern"], options), node["content"].string());
  if (type != "Precompiled") refuse_type(node, type);
  const std::string blob = read_base64(node["precompiled_charsmap"]);
  return make_precompiled(node.blame([&] { return Charsmap(blob); }), kernel, options.tuned);
}

void add_steps(const JsonNode& node, const BertOverrides& overrides, const LoadOptions& options,
               NormalizerChain& chain) {
  const std::string type = component_type(node, {{"clean_text", "BertNormalizer"},
                                                 {"strip_left", "Strip"},
                                                 {"normalizers", "Sequence"},
                                                 {"precompiled_charsmap", "Precompiled"},
                                                 {"pattern", "Replace"},
                                                 {"prepend", "Prepend"}});
  if (type == "Sequence") {
    for (const JsonNode& inner : node["normalizers"].elements())
      add_steps(inner, {}, options, chain);
    return;
  }
  chain.final_space_marker.reset();
  if (type == "BertNormalizer" || type == "Bert") {
    add_bert_normalizer(read_bert(node, overrides), options.kernel, options.tuned, chain.steps);
    return;
  }
  chain.steps.push_back(read_step(node, type, options));
  if (type == "Replace" && node["pattern"]["String"].string_or("") == " " &&
      utf8::count(node["content"].string()) == 1) {
    chain.final_space_marker = node["content"].character();
  }
}

}  // namespace

NormalizerChain read_normalizer(const JsonNode& node, const BertOverrides& overrides,
                                const LoadOptions& options) {
  NormalizerChain chain;
  if (node) add_steps(node, overrides, options, chain);
  return chain;
}

}  // namespace tokserve
