#include "chat/families/family.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <initializer_list>
#include <utility>

#include "base/errors.hpp"
#include "base/utf8.hpp"
#include "chat/families/deepseek.hpp"
#include "chat/families/harmony.hpp"
#include "chat/families/mistral.hpp"
#include "chat/find_control_tokens.hpp"
#include "chat/prompt_renderer.hpp"
#include "tokenizers/encoding/pipeline.hpp"
#include "tokenizers/formats/json_document.hpp"
#include "tokenizers/formats/tekken/tekken.hpp"

namespace tokserve::chat {
namespace families {
namespace {

using tokenizers::Author;

// Fits a family's renderer to a model, and says who may spell which of its tokens.
struct FamilySetup {
  using Spellings = std::initializer_list<std::string_view>;

  const tokenizers::ModelFiles& files;
  const tokenizers::Pipeline& pipeline;
  tokenizers::ControlTokens& control;

  [[nodiscard]] bool has(std::string_view spelling) const {
    return pipeline.added_tokens->find(spelling) != nullptr;
  }

  void require(Spellings spellings) const {
    for (const std::string_view spelling : spellings) {
      if (!has(spelling)) throw LoadError("the tokenizer lacks " + std::string(spelling));
    }
  }

  // No added token can be spelled in a request's text, and only these in the assistant's.
  void reserve_all(Spellings assistants = {}) const {
    for (const tokenizers::AddedToken& token : pipeline.added_tokens->all()) {
      const bool is_assistants = std::ranges::count(assistants, token.content) > 0;
      control.add(token, pipeline.model->vocabulary(),
                  is_assistants ? Author::kAssistant : Author::kTemplate);
    }
  }
};

Family::Renderer set_up_harmony(const FamilySetup& model) {
  model.require({"<|start|>", "<|channel|>", "<|message|>", "<|end|>", "<|call|>"});
  model.reserve_all();
  const char* pinned = std::getenv("VLLM_SYSTEM_START_DATE");
  return [date = utf8::repair(pinned != nullptr ? pinned : "")](PromptWriter& out) {
    render_harmony(out, date);
  };
}

Family::Renderer set_up_deepseek_v32(const FamilySetup& model) {
  model.reserve_all({deepseek::kThink, deepseek::kEndOfThink, "｜DSML｜"});
  return render_deepseek_v32;
}

template <void (&render)(PromptWriter&)>
Family::Renderer set_up_deepseek_v4(const FamilySetup& model) {
  // The model points at parts of an image with these.
  model.reserve_all({"<｜ref｜>", "<｜/ref｜>", "<｜box｜>", "<｜/box｜>", "<｜point｜>",
                     "<｜/point｜>", "<｜polygon｜>", "<｜/polygon｜>"});
  return render;
}

Family::Renderer set_up_mistral(const FamilySetup& model) {
  MistralFormat format = read_mistral_format(model.files.tokenizer.content);
  if (format.version < 3) throw LoadError("tokserve has no renderer for versions before v3");
  model.require({"<s>", "</s>", "[INST]", "[/INST]", "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]",
                 "[TOOL_CALLS]", "[TOOL_RESULTS]", "[/TOOL_RESULTS]"});
  if (format.version >= 7) model.require({"[SYSTEM_PROMPT]", "[/SYSTEM_PROMPT]", "[TOOL_CONTENT]"});
  if (format.version >= 11) model.require({"[ARGS]", "[CALL_ID]"});
  if (format.version >= 15) model.require({"[MODEL_SETTINGS]", "[/MODEL_SETTINGS]"});
  format.has_thinking = model.has("[THINK]") && model.has("[/THINK]");
  model.reserve_all();
  return [format = std::move(format)](PromptWriter& out) { render_mistral(out, format); };
}

bool is_harmony_rank_file(const tokenizers::ModelFiles& files) {
  return files.rank_file.encoding == "o200k_harmony";
}

// vLLM's Rust front end goes by the model type in config.json, and its Python one by the
// architecture. A row applies if either would pick it.
struct FamilyRow {
  std::string_view name;
  std::array<std::string_view, 3> model_types = {};
  std::array<std::string_view, 4> architectures = {};
  // Null if tokserve has no renderer for it. Throws LoadError if the model does not fit.
  Family::Renderer (*set_up)(const FamilySetup& model) = nullptr;
  bool (*recognizes)(const tokenizers::ModelFiles& files) = nullptr;  // Without config.json.
  bool is_python_only = false;
};

constexpr auto kFamilies = std::to_array<FamilyRow>({
    {"Mistral", {}, {}, set_up_mistral, tokenizers::is_tekken, /*is_python_only=*/true},
    {"gpt-oss", {"gpt_oss"}, {}, set_up_harmony, is_harmony_rank_file},
    {"DeepSeek V3.2", {"deepseek_v32"}, {"DeepseekV32ForCausalLM"}, set_up_deepseek_v32},
    {"DeepSeek V4",
     {"deepseek_v4"},
     {"DeepseekV4ForCausalLM", "DeepseekV4ForConditionalGeneration"},
     set_up_deepseek_v4<render_deepseek_v4>},
    {"DeepSeek V4.1",
     {"deepseek_v41"},
     {"DeepseekV41ForCausalLM"},
     set_up_deepseek_v4<render_deepseek_v41>},
    {"Alpamayo 2", {}, {"Alpamayo2Super"}},
    {"Ergo", {"ergo"}, {"ErgoForCausalLM"}},
    {"GLM-5.3-Flash", {"glm5_next"}},
    {"HY V4 VL", {}, {"HYV4VLForConditionalGeneration"}},
    {"Inkling",
     {"inkling_mm_model", "inkling2", "inkling2_loop"},
     {"InklingForCausalLM", "InklingForConditionalGeneration", "Inkling2ForConditionalGeneration",
      "Inkling2LoopForConditionalGeneration"}},
    {"Kimi Audio", {}, {"MoonshotKimiaForCausalLM"}},
    {"Kimi K3",
     {"kimi_k3", "kimi_k31"},
     {"KimiK3ForConditionalGeneration", "KimiK31ForConditionalGeneration"}},
    {"Qwen 4", {"qwen4_moe"}, {"Qwen4MoeForConditionalGeneration"}},
});

struct DeclaredModel {
  std::string model_type;
  std::string architecture;
};

DeclaredModel declared_model(const tokenizers::ModelFiles& files) {
  DeclaredModel model;
  if (!files.config) return model;
  try {
    const tokenizers::JsonDocument document(files.config->content);
    const tokenizers::JsonNode root = document.root();
    model.model_type = root["model_type"].string_or("");
    for (const std::string_view key : {"text_config", "llm_config"}) {
      if (model.model_type.empty() && root[key])
        model.model_type = root[key]["model_type"].string_or("");
    }
    const tokenizers::JsonNode list = root["architectures"];
    if (list && !list.elements().empty()) model.architecture = list.elements().front().string();
  } catch (const LoadError&) {
    return model;  // vLLM could not serve it, and a tokenizer loads without.
  }
  return model;
}

const FamilyRow* find_family(const tokenizers::ModelFiles& files) {
  const DeclaredModel model = declared_model(files);
  const auto lists = [](const auto& names, std::string_view name) {
    return !name.empty() && std::ranges::count(names, name) > 0;
  };
  for (const FamilyRow& row : kFamilies) {
    if (lists(row.model_types, model.model_type) || lists(row.architectures, model.architecture) ||
        (row.recognizes != nullptr && row.recognizes(files))) {
      return &row;
    }
  }
  return nullptr;
}

}  // namespace
}  // namespace families

std::optional<Family> Family::of(const tokenizers::ModelFiles& files,
                                 const tokenizers::Tokenizer& tokenizer) {
  const families::FamilyRow* row = families::find_family(files);
  if (row == nullptr) return std::nullopt;
  Family family;
  family.name_ = row->name;
  family.is_python_only_ = row->is_python_only;
  family.control_tokens_ = special_control_tokens(tokenizer);
  try {
    if (row->set_up == nullptr) throw LoadError("tokserve has no renderer for it");
    family.renderer_ = row->set_up({files, tokenizer.pipeline(), family.control_tokens_});
  } catch (const LoadError& error) {
    family.problem_ = "vLLM renders the family " + std::string(row->name) +
                      " without a chat template, and " + error.what();
  }
  return family;
}

FamilyPrompt Family::render(const Conversation& conversation, Runtime& runtime,
                            const MemoryGuard& guard) const {
  const std::string param(conversation.param);
  if (!problem_.empty()) {
    throw InputError(ErrorCause::kNoTemplate,
                     problem_ + "; the model's chat_template setting can give it a template",
                     param);
  }
  check_conversation(conversation);
  if (!conversation.prefers_family && !conversation.documents.is_none()) {
    throw InputError("the format of " + std::string(name_) + " has no place for documents",
                     "documents");
  }
  try {
    families::PromptWriter out(conversation, runtime, guard);
    if (conversation.continue_final_message &&
        (out.messages().back().role != families::Role::kAssistant ||
         conversation.continued_field != "content")) {
      fail("it can only continue the content of the assistant's message");
    }
    renderer_(out);
    return {runtime.written_since(0), out.seams()};
  } catch (const TemplateError& error) {
    throw InputError(ErrorCause::kTemplateFailed,
                     "the format of " + std::string(name_) + " refuses this: " + error.what(),
                     param);
  }
}

}  // namespace tokserve::chat
