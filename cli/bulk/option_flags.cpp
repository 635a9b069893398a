#include "cli/bulk/option_flags.hpp"

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "base/utf8.hpp"
#include "config/values.hpp"

namespace tokserve {
namespace {

// A Setting only points to its name, so the names last as long as the program.
std::string_view flag_name_of(const Option& option) {
  static std::map<std::string_view, std::string> names;
  std::string& name = names.try_emplace(option.name, option.name).first->second;
  std::ranges::replace(name, '_', '-');
  return name;
}

// As read_command_flags() understands it.
std::string value_name_of(const Option& option) {
  if (option.type == Option::Type::kNumber) return "N";
  if (option.type == Option::Type::kString) return "TEXT";
  std::string choices;
  for (const std::string_view choice : option.choices) {
    choices.append(choices.empty() ? "" : "|").append(choice);
  }
  return option.type == Option::Type::kBooleanOrChoice ? '[' + choices + ']' : choices;
}

OptionValue parse_flag_value(const Option& option, std::string_view text) {
  if (option.type == Option::Type::kBoolean) return parse_switch(text);
  if (option.type == Option::Type::kBooleanOrChoice) {
    const std::string word = lower_case(text);
    if (word == "true" || word == "false") return word == "true";
  }
  if (option.type != Option::Type::kNumber) return utf8::repair(text);

  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw BadValue("a whole number of 0 or more", text);
  }
  if (number < 0) return OtherValue{std::to_string(number)};
  return static_cast<std::size_t>(number);
}

}  // namespace

std::vector<Setting> OptionFlags::table() {
  std::vector<Setting> rows;
  for (const Option& option : option_table()) {
    if (option.group == OptionGroup::kConversation) continue;  // A record is a text.
    rows.push_back({flag_name_of(option), value_name_of(option), std::string(option.shown_default),
                    option.help, [this, &option](std::string_view text) {
                      given_.emplace_back(&option, parse_flag_value(option, text));
                    }});
  }
  return rows;
}

RequestOptions OptionFlags::over(RequestOptions options) const {
  for (const auto& [option, value] : given_) option->set(options, value);
  return options;
}

}  // namespace tokserve
