#include "server/native/options.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "server/json/fields.hpp"
#include "server/json/writer.hpp"
#include "tokenizers/errors.hpp"

namespace tokserve {
namespace {

template <typename T>
struct Choice {
  std::string_view name;
  T value;
};

constexpr auto kTruncations = std::to_array<Choice<Truncation::Strategy>>({
    {"longest_first", Truncation::Strategy::kLongestFirst},
    {"only_first", Truncation::Strategy::kOnlyFirst},
    {"only_second", Truncation::Strategy::kOnlySecond},
    {"do_not_truncate", Truncation::Strategy::kNone},
});
constexpr auto kPaddings = std::to_array<Choice<Padding::Strategy>>({
    {"longest", Padding::Strategy::kLongest},
    {"max_length", Padding::Strategy::kFixed},
    {"do_not_pad", Padding::Strategy::kNone},
});
constexpr auto kSides = std::to_array<Choice<Side>>({
    {"left", Side::kLeft},
    {"right", Side::kRight},
});
constexpr auto kOffsetUnits = std::to_array<Choice<OffsetUnit>>({
    {"char", OffsetUnit::kChar},
    {"byte", OffsetUnit::kByte},
    {"utf16", OffsetUnit::kUtf16},
});

// `also` names what else the caller accepts, for the message.
template <typename T, std::size_t N>
T read_choice(std::string_view field, JsonValue value, const std::array<Choice<T>, N>& choices,
              std::string_view also = {}) {
  const std::optional<std::string_view> given = value.string();
  for (const Choice<T>& choice : choices) {
    if (choice.name == given) return choice.value;
  }
  std::string expected(also);
  for (const Choice<T>& choice : choices) {
    if (!expected.empty()) expected += &choice == &choices.back() ? " or " : ", ";
    expected.append("\"").append(choice.name).append("\"");
  }
  if (!given) refuse_value(field, expected, value);
  throw InputError(std::string(field) + " must be " + expected, std::string(field));
}

void read(std::string_view field, JsonValue value, std::optional<bool>& option) {
  option = read_boolean(field, value);
}

void read(std::string_view field, JsonValue value, std::optional<std::size_t>& option) {
  option = read_whole_number(field, value);
}

void read(std::string_view field, JsonValue value, std::optional<std::string>& option) {
  option = read_string(field, value);
}

void read(std::string_view field, JsonValue value, std::optional<Side>& option) {
  option = read_choice(field, value, kSides);
}

void read(std::string_view field, JsonValue value, std::optional<OffsetUnit>& option) {
  option = read_choice(field, value, kOffsetUnits);
}

void read(std::string_view field, JsonValue value, std::optional<Truncation::Strategy>& option) {
  if (const auto is_on = value.boolean()) {
    option = *is_on ? Truncation::Strategy::kLongestFirst : Truncation::Strategy::kNone;
  } else {
    option = read_choice(field, value, kTruncations, "true, false");
  }
}

void read(std::string_view field, JsonValue value, std::optional<Padding::Strategy>& option) {
  if (const auto is_on = value.boolean()) {
    option = *is_on ? std::optional(Padding::Strategy::kLongest) : std::nullopt;
  } else {
    option = read_choice(field, value, kPaddings, "true, false");
  }
}

template <typename T, std::size_t N>
void write_choice(T value, const std::array<Choice<T>, N>& choices, Output& out) {
  append_json_string(out, std::ranges::find(choices, value, &Choice<T>::value)->name);
}

void write(bool value, Output& out) { append(out, value ? "true" : "false"); }
void write(std::size_t value, Output& out) { append_number(out, value); }
void write(const std::string& value, Output& out) { append_json_string(out, value); }
void write(Side value, Output& out) { write_choice(value, kSides, out); }
void write(OffsetUnit value, Output& out) { write_choice(value, kOffsetUnits, out); }
void write(Truncation::Strategy value, Output& out) { write_choice(value, kTruncations, out); }
void write(Padding::Strategy value, Output& out) { write_choice(value, kPaddings, out); }

struct Field {
  std::string_view name;
  void (*read)(std::string_view name, JsonValue value, RequestOptions& options);
  // Appends the member and a comma, if the option is set.
  void (*write)(std::string_view name, const RequestOptions& options, Output& out);
};

template <auto Member>
constexpr Field option_field(std::string_view name) {
  return {name,
          [](std::string_view key, JsonValue value, RequestOptions& options) {
            read(key, value, options.*Member);
          },
          [](std::string_view key, const RequestOptions& options, Output& out) {
            const auto& option = options.*Member;
            if (!option) return;
            append_json_string(out, key);
            out.push_back(':');
            write(*option, out);
            out.push_back(',');
          }};
}

constexpr auto kFields = std::to_array<Field>({
    option_field<&RequestOptions::truncation>("truncation"),
    option_field<&RequestOptions::padding>("padding"),
    option_field<&RequestOptions::max_length>("max_length"),
    option_field<&RequestOptions::is_split_into_words>("is_split_into_words"),
    option_field<&RequestOptions::add_special_tokens>("add_special_tokens"),
    option_field<&RequestOptions::split_special_tokens>("split_special_tokens"),
    option_field<&RequestOptions::parse_control_tokens>("parse_control_tokens"),
    option_field<&RequestOptions::add_prefix_space>("add_prefix_space"),
    option_field<&RequestOptions::pad_to_multiple_of>("pad_to_multiple_of"),
    option_field<&RequestOptions::truncation_side>("truncation_side"),
    option_field<&RequestOptions::padding_side>("padding_side"),
    option_field<&RequestOptions::pad_token>("pad_token"),
    option_field<&RequestOptions::return_overflowing_tokens>("return_overflowing_tokens"),
    option_field<&RequestOptions::stride>("stride"),
    option_field<&RequestOptions::return_attention_mask>("return_attention_mask"),
    option_field<&RequestOptions::return_token_type_ids>("return_token_type_ids"),
    option_field<&RequestOptions::return_special_tokens_mask>("return_special_tokens_mask"),
    option_field<&RequestOptions::return_offsets_mapping>("return_offsets_mapping"),
    option_field<&RequestOptions::return_length>("return_length"),
    option_field<&RequestOptions::return_tokens>("return_tokens"),
    option_field<&RequestOptions::return_word_ids>("return_word_ids"),
    option_field<&RequestOptions::return_sequence_ids>("return_sequence_ids"),
    option_field<&RequestOptions::return_truncated>("return_truncated"),
    option_field<&RequestOptions::offset_unit>("offset_unit"),
});

[[noreturn]] void refuse_unknown(std::string_view name,
                                 std::span<const std::string_view> other_fields) {
  std::vector<std::string_view> known(other_fields.begin(), other_fields.end());
  for (const Field& field : kFields) known.push_back(field.name);
  refuse_unknown_field(name, known);
}

}  // namespace

void read_options(JsonValue object, std::span<const std::string_view> other_fields,
                  RequestOptions& options) {
  object.for_each_member([&](std::string_view name, JsonValue value) {
    if (value.is_null() || std::ranges::find(other_fields, name) != other_fields.end()) return;
    const auto* field = std::ranges::find(kFields, name, &Field::name);
    if (field == kFields.end()) refuse_unknown(name, other_fields);
    field->read(name, value, options);
  });
}

void read_known_options(JsonValue object, RequestOptions& options) {
  object.for_each_member([&](std::string_view name, JsonValue value) {
    const auto* field = std::ranges::find(kFields, name, &Field::name);
    if (!value.is_null() && field != kFields.end()) field->read(name, value, options);
  });
}

void write_options(const RequestOptions& options, Output& out) {
  out.push_back('{');
  for (const Field& field : kFields) field.write(field.name, options, out);
  if (out.back() == ',') out.pop_back();
  out.push_back('}');
}

}  // namespace tokserve
