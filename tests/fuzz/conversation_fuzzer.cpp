// Reads the fuzzer's bytes as a record of a conversation. It must be refused, or else give messages
// that can be read again, and then have the same roles.
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "base/errors.hpp"
#include "chat/parse_json.hpp"
#include "core/conversation_reader.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::core {
namespace {

chat::Conversation read_fuzzed(chat::Value record, chat::Arena& arena) {
  static const auto kModel =
      test::make_tiny_model({}, R"({"chat_template": "{{ messages | tojson }}"})");
  static ConversationReader reader(*kModel);
  const auto field = [&](std::string_view name) { return StoredField{name, record.find(name)}; };
  return reader.read({field("m"), field("tools"), field("system"), field("kwargs"), field("docs")},
                     {}, arena);
}

void read_as_conversation(std::string_view json) {
  chat::Arena arena;
  chat::Value messages;
  try {
    const std::optional<chat::Value> record = chat::parse_json(json, arena);
    if (!record) return;
    messages = read_fuzzed(*record, arena).messages;
  } catch (const InputError&) {
    return;
  }
  const chat::Value again =
      read_fuzzed(arena.with(chat::Value::dict({}), "m", messages), arena).messages;
  if (again.items().size() != messages.items().size()) std::abort();
  for (std::size_t i = 0; i < again.items().size(); ++i) {
    const chat::Value role = messages.items()[i].find("role");
    if (!role.is_string() || role.text() != again.items()[i].find("role").text()) std::abort();
  }
}

}  // namespace
}  // namespace tokserve::core

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tokserve::core::read_as_conversation({reinterpret_cast<const char*>(data), size});
  return 0;
}
