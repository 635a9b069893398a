#include "config/command_flags.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <optional>
#include <string_view>
#include <system_error>

#include "base/nearest_name.hpp"
#include "config/values.hpp"

namespace tokserve::config {
namespace {

bool is_flag(std::string_view argument) noexcept {
  return argument.size() > 1 && argument[0] == '-' &&
         std::isdigit(static_cast<unsigned char>(argument[1])) == 0;
}

bool needs_value(const Setting& flag) noexcept {
  return !flag.value_name.empty() && !flag.value_name.starts_with('[');
}

// Whether the argument after a flag that can stand alone is its value, and not a file. A misspelt
// choice counts as one, so that the message lists the right ones.
bool is_optional_value(const Setting& flag, const std::string& argument) {
  const std::string word = lower_case(argument);
  if (word == "true" || word == "false") return true;
  const bool is_word = !word.empty() && std::ranges::all_of(word, [](char letter) {
    return (letter >= 'a' && letter <= 'z') || letter == '_';
  });
  if (flag.value_name.empty() || !is_word) return false;
  const std::string choices = '|' + flag.value_name.substr(1, flag.value_name.size() - 2) + '|';
  std::error_code ignored;
  return choices.find('|' + word + '|') != std::string::npos ||
         !std::filesystem::exists(argument, ignored);
}

[[noreturn]] void refuse_flag(std::string_view given, std::span<const Setting> table) {
  std::vector<std::string_view> names;
  for (const Setting& flag : table) names.push_back(flag.name);
  throw SettingsError(unknown_flag_message(given, names));
}

// Reads the flag that is first, and returns how many arguments it took.
std::size_t read_flag(std::span<const std::string> arguments, std::span<const Setting> table) {
  const std::size_t equals = arguments[0].find('=');
  const std::string given = arguments[0].substr(0, equals);
  std::string name = given.substr(std::min(given.find_first_not_of('-'), given.size()));
  std::ranges::replace(name, '_', '-');  // As the fields of a request are spelled.
  std::optional<std::string> value;
  if (equals != std::string::npos) value = arguments[0].substr(equals + 1);

  auto flag = std::ranges::find(table, name, &Setting::name);
  if (flag == table.end() && name.starts_with("no-") && !value) {
    flag = std::ranges::find(table, name.substr(3), &Setting::name);
    if (flag != table.end() && needs_value(*flag)) flag = table.end();
    value = "false";
  }
  if (flag == table.end()) refuse_flag(given, table);

  const bool takes_next = !value && arguments.size() > 1 &&
                          (needs_value(*flag) || is_optional_value(*flag, arguments[1]));
  if (takes_next) value = arguments[1];
  if (!value && needs_value(*flag)) throw SettingsError(given + " needs a value");
  try {
    flag->assign(value.value_or("true"));
  } catch (const BadValue& error) {
    throw SettingsError(given + " " + error.what());
  }
  return takes_next ? 2 : 1;
}

}  // namespace

std::vector<std::string> read_command_flags(std::span<const std::string> arguments,
                                            std::span<const Setting> table) {
  std::vector<std::string> others;
  while (!arguments.empty() && arguments[0] != "--") {
    const bool starts_flag = is_flag(arguments[0]);
    if (!starts_flag) others.push_back(arguments[0]);
    arguments = arguments.subspan(starts_flag ? read_flag(arguments, table) : 1);
  }
  if (!arguments.empty()) others.insert(others.end(), arguments.begin() + 1, arguments.end());
  return others;
}

std::string describe_command_flags(std::span<const Setting> table) {
  constexpr std::size_t kColumn = 32;
  std::string text;
  for (const Setting& flag : table) {
    std::string line = "  --" + std::string(flag.name);
    if (!flag.value_name.empty()) line += ' ' + flag.value_name;
    line += line.size() < kColumn ? std::string(kColumn - line.size(), ' ')
                                  : '\n' + std::string(kColumn, ' ');
    text.append(line).append(flag.help);
    if (!flag.shown_default.empty()) text += " (default: " + flag.shown_default + ")";
    text += '\n';
  }
  return text;
}

}  // namespace tokserve::config
