#include "chat/builtins/builtin.hpp"

#include <algorithm>

namespace tokserve::chat {
namespace {

void check_arguments(const Builtin& builtin, const CallArguments& arguments) {
  const auto& parameters = builtin.parameters;
  const std::size_t count = arguments.positional.size();
  if (count > parameters.size() || (count > 0 && parameters[count - 1].empty())) {
    fail("'", builtin.name, "' was given too many arguments");
  }
  const auto open = std::span(parameters).subspan(count);
  for (const DictEntry& entry : arguments.named) {
    const std::string_view name = entry.key.text();
    if (builtin.style == Builtin::Style::kPositional || name.empty() ||
        std::ranges::find(open, name) == open.end()) {
      fail("'", builtin.name, "' cannot take the argument '", name, "' by name");
    }
  }
}

}  // namespace

const Value* Invocation::given(std::size_t index) const noexcept {
  if (index < arguments.positional.size()) return &arguments.positional[index];
  for (const DictEntry& entry : arguments.named) {
    if (entry.key.text() == builtin.parameters[index]) return &entry.value;
  }
  return nullptr;
}

Value Invocation::required(std::size_t index) const {
  const Value* value = given(index);
  if (value == nullptr) {
    fail("'", builtin.name, "' needs the argument '", builtin.parameters[index], "'");
  }
  return *value;
}

Value invoke(Runtime& runtime, const Builtin& builtin, Value self, const CallArguments& arguments) {
  if (builtin.function == nullptr) unsupported("'", builtin.name, "'");
  if (builtin.style != Builtin::Style::kVariadic) check_arguments(builtin, arguments);
  return builtin.function({runtime, builtin, self, arguments});
}

const Builtin* find_builtin(std::span<const Builtin> table, std::string_view name) noexcept {
  const auto found = std::ranges::find(table, name, &Builtin::name);
  return found == table.end() ? nullptr : &*found;
}

const Builtin* find_filter(std::string_view name) noexcept {
  for (const auto table : {text_filters(), value_filters(), sequence_filters(), lazy_filters()}) {
    if (const Builtin* found = find_builtin(table, name)) return found;
  }
  return nullptr;
}

}  // namespace tokserve::chat
