#include "core/null_members.hpp"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

namespace tokserve::core {
namespace {

bool has_null_member(chat::Value value, const auto& counts_key) noexcept {
  if (value.is_list()) {
    return std::ranges::any_of(value.items(),
                               [&](chat::Value item) { return has_null_member(item, counts_key); });
  }
  return value.is_dict() && std::ranges::any_of(value.entries(), [&](const chat::DictEntry& entry) {
           return entry.value.is_none() ? counts_key(entry.key.text())
                                        : has_null_member(entry.value, counts_key);
         });
}

}  // namespace

chat::Value without_null_members(chat::Value value, chat::Arena& arena) {
  if (!has_null_member(value, [](std::string_view /*key*/) { return true; })) return value;
  if (value.is_list()) {
    const std::span<chat::Value> items = arena.allocate<chat::Value>(value.items().size());
    std::ranges::transform(value.items(), items.begin(),
                           [&](chat::Value item) { return without_null_members(item, arena); });
    return chat::Value::list(items);
  }
  const std::span<chat::DictEntry> kept = arena.allocate<chat::DictEntry>(value.entries().size());
  std::size_t size = 0;
  for (const auto& [key, member] : value.entries()) {
    if (!member.is_none()) kept[size++] = {key, without_null_members(member, arena)};
  }
  return chat::Value::dict(kept.first(size));
}

bool have_same_members(chat::Value messages) noexcept {
  const auto key_of = [](const chat::DictEntry& entry) { return entry.key.text(); };
  return std::ranges::all_of(messages.items(), [&](chat::Value message) {
    return std::ranges::equal(message.entries(), messages.items().front().entries(), {}, key_of,
                              key_of);
  });
}

bool has_idle_null(chat::Value schema) noexcept {
  return has_null_member(schema,
                         [](std::string_view key) { return key != "default" && key != "const"; });
}

}  // namespace tokserve::core
