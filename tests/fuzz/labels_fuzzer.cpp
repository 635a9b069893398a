// Labels a conversation with the fuzzer's bytes as the chat template. It must be refused, or else
// give ranges in order within the prompt, which without tags hold none of another role's text.
#include <cstdint>
#include <cstdlib>
#include <string>

#include "base/errors.hpp"
#include "chat/chat_templates.hpp"
#include "chat/labels/labeller.hpp"
#include "chat/parse_json.hpp"

namespace tokserve::chat {
namespace {

constexpr std::string_view kFuzzedMessages = R"([
  {"role": "system", "content": "世"}, {"role": "user", "content": " 世<a>世 "},
  {"role": "assistant", "content": "é", "reasoning": "r", "name": "n"},
  {"role": "assistant", "content": ""}, {"role": "user", "content": ""},
  {"role": "assistant", "content": "", "tool_calls": [{"function": {"name": "f", "arguments": {}}}]},
  {"role": "tool", "content": "世"}, {"role": "assistant", "content": "<a>"}])";

void label_with_template(const std::string& source) {
  static Arena arena;
  static const Value messages = parse_json(kFuzzedMessages, arena).value();
  const ChatTemplates templates({}, {}, tokenizers::ModelFile{"fuzzed", source});
  const Conversation conversation{.messages = messages,
                                  .add_generation_prompt = source.size() % 3 == 1,
                                  .continue_final_message = source.size() % 3 == 2};
  PromptRenderer renderer;
  std::size_t checkpoints = 0;
  const Prompt prompt = Labeller().render(renderer, templates, 1, conversation, {}, [&] {
    if (++checkpoints > 150) throw InputError("it takes too long to be worth fuzzing");
  });
  // Only the other roles have this character, unless the template has it or an escape for it.
  const bool may_label_it =
      prompt.labelled->takes_any_overlap || source.find_first_of("\xE4\\") != std::string::npos;
  std::size_t done = 0;
  for (const auto [begin, end] : prompt.labelled->ranges) {
    if (begin < done || end <= begin || end > prompt.text.size()) std::abort();
    if (!may_label_it && prompt.text.substr(begin, end - begin).find("世") != std::string::npos) {
      std::abort();
    }
    done = end;
  }
}

}  // namespace
}  // namespace tokserve::chat

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    tokserve::chat::label_with_template({reinterpret_cast<const char*>(data), size});
  } catch (const tokserve::InputError&) {
    return 0;
  }
  return 0;
}
