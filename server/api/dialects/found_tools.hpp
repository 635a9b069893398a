#pragma once

#include <cstddef>
#include <map>
#include <string_view>

#include "chat/families/family.hpp"
#include "chat/values/arena.hpp"
#include "chat/values/value.hpp"
#include "server/api/dialects/body_field.hpp"

namespace tokserve::api {

// The result of a search for tools names them, and a template gets their definitions as its text.
// The arena and the guard must outlive this.
class FoundTools {
 public:
  FoundTools(chat::Arena& arena, const chat::MemoryGuard& guard) noexcept
      : arena_(arena), guard_(guard) {}

  // It takes the place of an earlier tool of its name.
  void define(chat::Value tool);
  [[nodiscard]] bool empty() const noexcept { return definitions_.empty(); }
  [[nodiscard]] bool has(std::string_view name) const { return definitions_.contains(name); }

  // The JSON of a tool that it has, which lies in the arena. Throws InputError if those of one
  // request add up to too much, or what the guard throws.
  [[nodiscard]] std::string_view spell(std::string_view name);

 private:
  struct Definition {
    chat::Value tool;
    std::string_view spelling = {};  // Made on first use.
  };

  chat::Arena& arena_;
  const chat::MemoryGuard& guard_;
  std::map<std::string_view, Definition> definitions_;
  std::size_t spelled_bytes_ = 0;
};

// For a part that brings tools in the middle of a conversation, which each family renders in its
// own way. Throws InputError unless `family` is null.
void refuse_later_tools(const chat::Family* family, const BodyField& part);

}  // namespace tokserve::api
