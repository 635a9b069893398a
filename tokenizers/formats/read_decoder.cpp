#include "tokenizers/formats/components.hpp"

namespace tokserve {
namespace {

Decoder read_decoder_step(const JsonNode& node, const std::string& type,
                          const LoadOptions& options) {
  if (type == "ByteLevel") return decoders::byte_level();
  if (type == "ByteFallback") return decoders::byte_fallback();
  if (type == "Fuse") return decoders::fuse();
  if (type == "BPEDecoder") return decoders::bpe(node["suffix"].string());
  if (type == "WordPiece")
    return decoders::word_piece(node["prefix"].string(), node["cleanup"].boolean());
  if (type == "Replace")
    return decoders::replace(read_pattern(node["pattern"], options), node["content"].string());
  if (type == "Metaspace") {
    return decoders::metaspace(utf8::encode(node["replacement"].character()),
                               read_prepend_scheme(node) != PrependScheme::kNever);
  }
  if (type == "CTC") {
    return decoders::ctc(node["pad_token"].string(), node["word_delimiter_token"].string(),
                         node["cleanup"].boolean());
  }
  if (type != "Strip") refuse_type(node, type);
  return decoders::strip(utf8::encode(node["content"].character()), node["start"].whole_number(),
                         node["stop"].whole_number());
}

void add_steps(const JsonNode& node, const LoadOptions& options, std::vector<Decoder>& steps) {
  const std::string type = component_type(node, {{"suffix", "BPEDecoder"},
                                                 {"prefix", "WordPiece"},
                                                 {"word_delimiter_token", "CTC"},
                                                 {"pattern", "Replace"},
                                                 {"stop", "Strip"}});
  if (type == "Sequence") {
    for (const JsonNode& inner : node["decoders"].elements()) add_steps(inner, options, steps);
  } else {
    steps.push_back(read_decoder_step(node, type, options));
  }
}

}  // namespace

std::vector<Decoder> read_decoder(const JsonNode& node, const LoadOptions& options) {
  if (!node) return {decoders::join_with_spaces()};
  std::vector<Decoder> steps;
  add_steps(node, options, steps);
  return steps;
}

}  // namespace tokserve
