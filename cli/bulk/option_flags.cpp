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

namespace tokserve::cli {
namespace {

// A Setting only points to its name, so the names last as long as the program.
std::string_view flag_name_of(const core::OptionSchema& option) {
  static std::map<std::string_view, std::string> names;
  std::string& name = names.try_emplace(option.name, option.name).first->second;
  std::ranges::replace(name, '_', '-');
  return name;
}

// As read_command_flags() understands it.
std::string value_name_of(const core::OptionSchema& option) {
  if (option.type == core::Option::Type::kNumber) return "N";
  if (option.type == core::Option::Type::kString) return "TEXT";
  std::string choices;
  for (const std::string_view choice : option.choices) {
    choices.append(choices.empty() ? "" : "|").append(choice);
  }
  return option.type == core::Option::Type::kBooleanOrChoice ? '[' + choices + ']' : choices;
}

core::OptionValue parse_flag_value(const core::OptionSchema& option, std::string_view text) {
  if (option.type == core::Option::Type::kBoolean) return config::parse_switch(text);
  if (option.type == core::Option::Type::kBooleanOrChoice) {
    const std::string word = config::lower_case(text);
    if (word == "true" || word == "false") return word == "true";
  }
  if (option.type != core::Option::Type::kNumber) return utf8::repair(text);

  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw config::BadValue("a whole number of 0 or more", text);
  }
  if (number < 0) return core::OtherValue{std::to_string(number)};
  return static_cast<std::size_t>(number);
}

config::Setting flag_of(const auto& option, auto& given) {
  return {
      flag_name_of(option), value_name_of(option), std::string(option.shown_default), option.help,
      [&](std::string_view text) { given.emplace_back(&option, parse_flag_value(option, text)); }};
}

}  // namespace

std::vector<config::Setting> OptionFlags::table() {
  std::vector<config::Setting> rows;
  for (const core::Option& option : core::option_table()) rows.push_back(flag_of(option, given_));
  return rows;
}

std::vector<config::Setting> OptionFlags::chunk_table() {
  std::vector<config::Setting> rows;
  for (const auto& option : core::chunk_option_table())
    rows.push_back(flag_of(option, given_chunking_));
  for (const core::Option& option : core::option_table()) {
    if (option.group == core::OptionGroup::kReading || option.name == "offset_unit") {
      rows.push_back(flag_of(option, given_));
    }
  }
  return rows;
}

core::ChunkOptions OptionFlags::chunking() const {
  core::ChunkOptions options;
  for (const auto& [option, value] : given_chunking_) option->set(options, value);
  return options;
}

core::RequestOptions OptionFlags::over(core::RequestOptions options) const {
  for (const auto& [option, value] : given_) option->set(options, value);
  return options;
}

}  // namespace tokserve::cli
