#include "tokenizers/formats/read_architecture.hpp"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "tokenizers/formats/json_document.hpp"

namespace tokserve::tokenizers {
namespace {

JsonNode member_of_object(const JsonNode& object, std::string_view key) {
  return object.is_object() ? object[key] : JsonNode();
}

std::string string_member(const JsonNode& object, std::string_view key) {
  const JsonNode node = member_of_object(object, key);
  return node.is_string() ? node.string() : "";
}

std::optional<double> positive_member(const JsonNode& object, std::string_view key) {
  const JsonNode node = member_of_object(object, key);
  if (!node.is_number() || node.number() <= 0) return std::nullopt;
  return node.number();
}

std::optional<std::size_t> as_whole_count(std::optional<double> number) {
  if (!number || *number < 1) return std::nullopt;
  return static_cast<std::size_t>(std::min(*number, 1e18));
}

bool is_one_named(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

// A model that also sees or hears keeps its language model's settings apart.
JsonNode language_part(const JsonNode& root) {
  for (const std::string_view key : {"text_config", "llm_config", "language_config"}) {
    if (root[key].is_object()) return root[key];
  }
  return root["thinker_config"].is_object() ? language_part(root["thinker_config"]) : root;
}

// There is one set for all layers, or one for each kind of layer.
std::vector<JsonNode> rope_settings(const JsonNode& config) {
  const JsonNode rope = config["rope_scaling"] ? config["rope_scaling"] : config["rope_parameters"];
  if (!rope.is_object()) return {};
  std::vector<JsonNode> sets;
  for (const auto& [layers, set] : rope.members()) {
    if (set.is_object()) sets.push_back(set);
  }
  return sets.empty() ? std::vector{rope} : sets;
}

std::optional<double> stated_length(const JsonNode& config) {
  if (const auto length = positive_member(config, "model_max_length")) return length;
  std::optional<double> least;
  for (const std::string_view key :
       {"max_position_embeddings", "n_positions", "max_seq_len", "seq_length",
        "max_target_positions", "max_sequence_length", "max_seq_length", "seq_len"}) {
    const std::optional<double> length = positive_member(config, key);
    if (length && (!least || *length < *least)) least = length;
  }
  return least;
}

std::optional<double> derived_context_length(const JsonNode& config) {
  const std::optional<double> length = stated_length(config);
  // Gemma 3 states a length that is already scaled, or leaves it to its class in transformers.
  const std::string model_type = string_member(config, "model_type");
  if (model_type == "gemma3_text") return length.value_or(131'072);
  if (!length || model_type.find("gemma3") != std::string::npos) return length;

  double factor = 1;
  for (const JsonNode& rope : rope_settings(config)) {
    const std::string type = string_member(rope, rope["rope_type"] ? "rope_type" : "type");
    if (is_one_named(type, {"longrope", "su"})) {
      return positive_member(config, "original_max_position_embeddings").value_or(*length);
    }
    const bool is_scaled_already = is_one_named(
        type, {"llama3", "yarn", "deepseek_yarn", "deepseek_llama_scaling", "proportional"});
    if (!is_scaled_already) factor = positive_member(rope, "factor").value_or(factor);
  }
  return *length * factor;
}

ArchitectureConfig architecture_of(const JsonNode& root) {
  const JsonNode language = language_part(root);
  const std::string model_type = string_member(root, "model_type");
  // These number their positions from one past the padding id.
  const bool is_like_roberta = is_one_named(model_type, {"roberta", "xlm-roberta", "camembert"});

  ArchitectureConfig read;
  read.vocab_size = as_whole_count(std::max(positive_member(language, "vocab_size"),
                                            positive_member(root, "vocab_size")))
                        .value_or(0);
  read.context_length = as_whole_count(derived_context_length(language));
  const std::string position_type = string_member(root, "position_embedding_type");
  read.has_absolute_positions =
      position_type.empty() ? is_like_roberta : position_type == "absolute";

  std::optional<double> positions = positive_member(root, "max_position_embeddings");
  if (!positions) positions = positive_member(root, "max_trained_positions");
  if (positions && is_like_roberta) {
    *positions -= positive_member(root, "pad_token_id").value_or(0) + 1;
  }
  read.input_positions = as_whole_count(positions);
  read.expects_end_token = model_type == "qwen2" && string_member(root["auto_map"], "AutoModel") ==
                                                        "modeling_qwen.Qwen2Model";
  return read;
}

}  // namespace

ArchitectureConfig read_architecture(const ModelFiles& files) {
  if (!files.config) return {};
  try {
    return architecture_of(JsonDocument(files.config->content).root());
  } catch (const LoadError&) {
    return {};
  }
}

}  // namespace tokserve::tokenizers
