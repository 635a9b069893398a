#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "tokenizers/added_tokens/added_token.hpp"
#include "tokenizers/decoders/decoder.hpp"
#include "tokenizers/formats/json_document.hpp"
#include "tokenizers/formats/load_tokenizer.hpp"
#include "tokenizers/models/bpe.hpp"
#include "tokenizers/models/unigram.hpp"
#include "tokenizers/normalizers/normalizer.hpp"
#include "tokenizers/post_processors/post_processor.hpp"
#include "tokenizers/pre_tokenizers/pre_tokenizer.hpp"

// Reads the parts of a tokenizer.json. Every function throws LoadError.
namespace tokserve {

// A pre-tokenizer stage, with what the planning of a pipeline needs to know of it.
struct Stage {
  enum class Role : std::uint8_t {
    kSplit,            // Any split but the next three.
    kSplitAtSpaces,    // A Split whose pattern is one space.
    kWhitespaceSplit,  // It removes whitespace.
    kMetaspaceSplit,   // A piece starts at each space or marker.
    kPrefix,           // It may put a space before each piece.
    kPrefixAtStart,    // The same, but only at the text's start, so it looks at origins.
    kSpaceMarker,      // It spells each space as `marker`.
    kByteSpeller,      // It spells each byte in the byte-level alphabet.
  };

  PreTokenizerPtr code;
  Role role = Role::kSplit;
  char32_t marker = ' ';  // With kSpaceMarker.
};

struct NormalizerChain {
  Normalizers steps;
  std::optional<char32_t> final_space_marker;  // If the last step only respells spaces.
};

// What tokenizer_config.json lays over a BertNormalizer that stands alone.
struct BertOverrides {
  std::optional<bool> lowercase;
  std::optional<std::optional<bool>> strip_accents;
  std::optional<bool> handle_chinese_chars;
};

// What it lays over the pre-tokenizer.
struct PreTokenizerOverrides {
  std::optional<bool> add_prefix_space;  // Of a ByteLevel that stands alone.
  bool fixes_mistral_regex = false;      // Mistral's own split replaces the first of a Sequence.
};

// What it lays over a RobertaProcessing that stands alone.
struct PostProcessorOverrides {
  std::optional<bool> add_prefix_space;
  std::optional<bool> trim_offsets;
};

// BPE and Unigram are built last, since how depends on the stages before them.
using ModelPart = std::variant<ModelPtr, BpeDefinition, UnigramDefinition>;

[[nodiscard]] NormalizerChain read_normalizer(const JsonNode& node, const BertOverrides& overrides,
                                              const LoadOptions& options);
[[nodiscard]] std::vector<Stage> read_pre_tokenizer(const JsonNode& node,
                                                    const PreTokenizerOverrides& overrides,
                                                    const LoadOptions& options);
[[nodiscard]] ModelPart read_model(const JsonNode& node, ModelTables tables);
[[nodiscard]] PostProcessor read_post_processor(const JsonNode& node,
                                                const PostProcessorOverrides& overrides);
[[nodiscard]] std::vector<Decoder> read_decoder(const JsonNode& node, const LoadOptions& options);

// The component's type. Old files name none, and then the first of `by_key` whose key the
// component has tells it.
[[nodiscard]] std::string component_type(
    const JsonNode& node,
    std::initializer_list<std::pair<std::string_view, std::string_view>> by_key);
[[noreturn]] void refuse_type(const JsonNode& node, std::string_view type);

// {"String": ...} or {"Regex": ...}.
[[nodiscard]] PatternPtr read_pattern(const JsonNode& node, const LoadOptions& options);
[[nodiscard]] AddedToken read_added_token(const JsonNode& node);

enum class PrependScheme : std::uint8_t { kAlways, kFirst, kNever };
[[nodiscard]] PrependScheme read_prepend_scheme(const JsonNode& metaspace);

}  // namespace tokserve
