#include "tokenizers/formats/tokenizer_json/components.hpp"

namespace tokserve::tokenizers {
namespace {

spec::Decoder read_decoder_step(const JsonNode& node, const std::string& type) {
  if (type == "ByteLevel") return spec::ByteLevelDecoder{};
  if (type == "ByteFallback") return spec::ByteFallback{};
  if (type == "Fuse") return spec::Fuse{};
  if (type == "BPEDecoder") return spec::BpeDecoder{node["suffix"].string()};
  if (type == "WordPiece")
    return spec::WordPieceDecoder{node["prefix"].string(), node["cleanup"].boolean()};
  if (type == "Replace") return read_replace(node);
  if (type == "Metaspace") return read_metaspace(node);
  if (type == "CTC") {
    const bool cleanup = node["cleanup"].boolean();
    const std::string& delimiter = node["word_delimiter_token"].string();
    return spec::Ctc{node["pad_token"].string(), delimiter, cleanup};
  }
  if (type != "Strip") refuse_type(node, type);
  return spec::StripDecoder{node["content"].character(), node["start"].whole_number(),
                            node["stop"].whole_number()};
}

}  // namespace

std::vector<spec::Decoder> read_decoder(const JsonNode& node) {
  if (!node) return {spec::JoinWithSpaces{}};
  const TypesByKey by_key = {{"suffix", "BPEDecoder"},
                             {"prefix", "WordPiece"},
                             {"word_delimiter_token", "CTC"},
                             {"pattern", "Replace"},
                             {"stop", "Strip"}};
  return read_steps(node, "decoders", by_key, read_decoder_step).steps;
}

}  // namespace tokserve::tokenizers
