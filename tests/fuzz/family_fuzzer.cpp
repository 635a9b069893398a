// Renders the fuzzer's bytes, a JSON object with `messages`, `tools` and variables, in each
// family's format. It must be refused, or else give valid UTF-8 in which no text of the request
// counts as the format's own.
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "base/errors.hpp"
#include "base/utf8.hpp"
#include "chat/families/deepseek.hpp"
#include "chat/families/harmony.hpp"
#include "chat/families/mistral.hpp"
#include "chat/parse_json.hpp"
#include "chat/prompt_renderer.hpp"

namespace tokserve::chat::families {
namespace {

void check_render(const Conversation& conversation, const auto& render) {
  static Runtime runtime;
  runtime.reset({.steps = 100'000, .text_bytes = 100'000, .value_bytes = 1'000'000});
  const MemoryGuard no_guard;
  try {
    PromptWriter out(conversation, runtime, no_guard);
    render(out);
  } catch (const TemplateError&) {
    return;
  }
  const auto [text, authors, labelled] = runtime.written_since(0);
  if (!utf8::is_valid(text)) std::abort();
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '@' && authors[i] == tokenizers::Author::kTemplate)
      std::abort();  // None has it.
  }
}

void render_in_each_format(std::string_view json) {
  Arena arena;
  const Value body = parse_json(json, arena).value_or(Value::none());
  if (!body.find("messages").is_list()) return;
  Conversation conversation;
  conversation.messages = body.find("messages");
  if (body.find("tools").is_list()) conversation.tools = body.find("tools");
  conversation.variables = body;
  conversation.add_generation_prompt = json.size() % 3 == 0;
  conversation.continue_final_message = json.size() % 3 == 1;
  check_conversation(conversation);

  check_render(conversation, [](PromptWriter& out) { render_harmony(out, "today"); });
  for (const auto render : {render_deepseek_v32, render_deepseek_v4, render_deepseek_v41}) {
    check_render(conversation, render);
  }
  for (const int version : {3, 7, 11, 13, 15}) {
    const MistralFormat format{version, true, {"high"}, "high", true};
    check_render(conversation, [&](PromptWriter& out) { render_mistral(out, format); });
  }
}

}  // namespace
}  // namespace tokserve::chat::families

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    tokserve::chat::families::render_in_each_format({reinterpret_cast<const char*>(data), size});
  } catch (const tokserve::InputError&) {
    return 0;
  }
  return 0;
}
