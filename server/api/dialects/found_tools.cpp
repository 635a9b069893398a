#include "server/api/dialects/found_tools.hpp"

#include <string>

#include "base/errors.hpp"
#include "chat/python/write_json.hpp"
#include "chat/values/arena_list.hpp"
#include "chat/values/runtime.hpp"
#include "server/api/dialects/openai_tools.hpp"

namespace tokserve::api {
namespace {

// A reference of a few bytes repeats a whole definition.
constexpr std::size_t kMostSpelledBytes = std::size_t{16} << 20U;

[[noreturn]] void refuse_long_definitions() {
  throw InputError("the definitions of the tools that searches found add up to more than 16 MiB",
                   "tools");
}

std::string_view json_of_definition(chat::Value tool, chat::Arena& arena,
                                    const chat::MemoryGuard& guard) {
  const chat::Value function =
      arena.with(tool.find("function"), "type", chat::Value::string("function"));
  chat::ArenaList<chat::DictEntry> entries;
  for (const std::string_view key : {"name", "parameters", "type", "description"}) {
    const chat::Value value = function.find(key);
    if (!value.is_none()) entries.push_back(arena, {chat::Value::string(key), value});
  }
  chat::Runtime runtime;
  runtime.reset({.text_bytes = kMostSpelledBytes}, guard);
  try {
    const std::size_t mark = runtime.mark();
    chat::write_json(runtime, chat::Value::dict(entries.items()), {});
    return arena.string(runtime.written_since(mark).text).text();
  } catch (const chat::TemplateError&) {
    refuse_long_definitions();
  }
}

}  // namespace

void FoundTools::define(chat::Value tool) {
  definitions_.insert_or_assign(name_of_tool(tool), Definition{tool});
}

std::string_view FoundTools::spell(std::string_view name) {
  auto& [tool, spelling] = definitions_.at(name);
  if (spelling.empty()) spelling = json_of_definition(tool, arena_, guard_);
  spelled_bytes_ += spelling.size();
  if (spelled_bytes_ > kMostSpelledBytes) refuse_long_definitions();
  return spelling;
}

void refuse_later_tools(const chat::Family* family, const BodyField& part) {
  if (family == nullptr) return;
  part.refuse("brings tools within the conversation, which tokserve cannot render for " +
              std::string(family->name()));
}

}  // namespace tokserve::api
