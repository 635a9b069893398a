#include "core/option_table.hpp"

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

#include "base/errors.hpp"
#include "core/errors.hpp"

namespace tokserve::core {
namespace {

// The names of an enum's values. One that also takes a boolean says what each stands for.
template <typename T>
struct Choices;

template <typename T>
using Choice = std::pair<std::string_view, T>;

template <>
struct Choices<tokenizers::Truncation::Strategy> {
  using Strategy = tokenizers::Truncation::Strategy;
  static constexpr auto kAll =
      std::to_array<Choice<Strategy>>({{"longest_first", Strategy::kLongestFirst},
                                       {"only_first", Strategy::kOnlyFirst},
                                       {"only_second", Strategy::kOnlySecond},
                                       {"do_not_truncate", Strategy::kNone}});
  static Strategy of_boolean(bool is_on) {
    return is_on ? Strategy::kLongestFirst : Strategy::kNone;
  }
};

template <>
struct Choices<tokenizers::Padding::Strategy> {
  using Strategy = tokenizers::Padding::Strategy;
  static constexpr auto kAll = std::to_array<Choice<Strategy>>({{"longest", Strategy::kLongest},
                                                                {"max_length", Strategy::kFixed},
                                                                {"do_not_pad", Strategy::kNone}});
  static std::optional<Strategy> of_boolean(bool is_on) {
    return is_on ? std::optional(Strategy::kLongest) : std::nullopt;
  }
};

template <>
struct Choices<tokenizers::Side> {
  static constexpr auto kAll = std::to_array<Choice<tokenizers::Side>>(
      {{"left", tokenizers::Side::kLeft}, {"right", tokenizers::Side::kRight}});
};

template <>
struct Choices<tokenizers::OffsetUnit> {
  static constexpr auto kAll =
      std::to_array<Choice<tokenizers::OffsetUnit>>({{"char", tokenizers::OffsetUnit::kChar},
                                                     {"byte", tokenizers::OffsetUnit::kByte},
                                                     {"utf16", tokenizers::OffsetUnit::kUtf16}});
};

template <>
struct Choices<ChunkFormat> {
  static constexpr auto kAll =
      std::to_array<Choice<ChunkFormat>>({{"text", ChunkFormat::kText},
                                          {"markdown", ChunkFormat::kMarkdown},
                                          {"code", ChunkFormat::kCode}});
};

template <typename T>
concept TakesBoolean = requires { Choices<T>::of_boolean(true); };

template <typename T>
bool assign_option(std::optional<T>& option, const OptionValue& value) {
  if constexpr (TakesBoolean<T>) {
    if (const bool* is_on = std::get_if<bool>(&value)) {
      option = Choices<T>::of_boolean(*is_on);
      return true;
    }
  }
  if constexpr (std::is_enum_v<T>) {
    const std::string* given = std::get_if<std::string>(&value);
    for (const auto& [name, choice] : Choices<T>::kAll) {
      if (given == nullptr || name != *given) continue;
      option = choice;
      return true;
    }
    return false;
  } else {
    const T* given = std::get_if<T>(&value);
    if (given != nullptr) option = *given;
    return given != nullptr;
  }
}

template <typename T>
std::optional<OptionValue> value_of_option(const std::optional<T>& option) {
  if (!option) return std::nullopt;
  if constexpr (std::is_enum_v<T>) {
    return std::string(std::ranges::find(Choices<T>::kAll, *option, &Choice<T>::second)->first);
  } else {
    return *option;
  }
}

template <typename Options, typename Member>
OptionOf<Options> make_option(const OptionInfo& info) {
  using T = typename std::remove_cvref_t<std::invoke_result_t<Member, Options&>>::value_type;
  OptionOf<Options> option{{info}};
  if constexpr (std::is_enum_v<T>) {
    option.type = TakesBoolean<T> ? Option::Type::kBooleanOrChoice : Option::Type::kChoice;
    for (const Choice<T>& choice : Choices<T>::kAll) option.choices.push_back(choice.first);
  } else if constexpr (!std::is_same_v<T, bool>) {
    option.type = std::is_integral_v<T> ? Option::Type::kNumber : Option::Type::kString;
  }
  option.try_set = [](Options& options, const OptionValue& value) {
    return assign_option(Member()(options), value);
  };
  option.get = [](const Options& options) { return value_of_option(Member()(options)); };
  return option;
}

std::string expected_by(const OptionSchema& option) {
  if (option.type == Option::Type::kBoolean) return "true or false";
  if (option.type == Option::Type::kNumber) return "a whole number of 0 or more";
  if (option.type == Option::Type::kString) return "a string";
  std::string expected = option.type == Option::Type::kBooleanOrChoice ? "true, false" : "";
  for (const std::string_view choice : option.choices) {
    if (!expected.empty()) expected += choice == option.choices.back() ? " or " : ", ";
    expected.append("\"").append(choice).append("\"");
  }
  return expected;
}

// It never quotes a string, which may be a user's text.
std::string description_of(const OptionValue& value) {
  if (const auto* other = std::get_if<OtherValue>(&value)) return other->description;
  if (const auto* number = std::get_if<std::size_t>(&value)) return std::to_string(*number);
  if (const auto* is_on = std::get_if<bool>(&value)) return *is_on ? "true" : "false";
  return "a string";
}

}  // namespace

void OptionSchema::refuse(const OptionValue& value) const {
  std::string message = std::string(name) + " must be " + expected_by(*this);
  const bool is_misspelt = !choices.empty() && std::holds_alternative<std::string>(value);
  if (!is_misspelt) message += ", not " + description_of(value);
  throw InputError(message, std::string(name));
}

std::span<const OptionOf<ChunkOptions>> chunk_option_table() {
  static const std::vector<OptionOf<ChunkOptions>> kTable = [] {
    std::vector<OptionOf<ChunkOptions>> table;
    for_each_chunk_option([&table]<typename Member>(Member, const OptionInfo& info) {
      table.push_back(make_option<ChunkOptions, Member>(info));
    });
    return table;
  }();
  return kTable;
}

std::span<const Option> option_table() {
  static const std::vector<Option> kTable = [] {
    std::vector<Option> table;
    for_each_option([&table]<typename Member>(Member, const OptionInfo& info) {
      table.push_back(make_option<RequestOptions, Member>(info));
    });
    return table;
  }();
  return kTable;
}

const Option* find_option(std::string_view name) {
  for (const Option& option : option_table()) {
    if (option.name == name) return &option;
  }
  return nullptr;
}

const Option& option_named(std::string_view name, std::span<const std::string_view> other_fields) {
  if (const Option* option = find_option(name)) return *option;
  std::vector<std::string_view> known(other_fields.begin(), other_fields.end());
  for (const Option& option : option_table()) known.push_back(option.name);
  refuse_unknown_field(name, known);
}

}  // namespace tokserve::core
