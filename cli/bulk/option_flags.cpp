#include "cli/bulk/option_flags.hpp"

#include <array>
#include <charconv>
#include <cstdint>
#include <string>

#include "config/values.hpp"
#include "server/json/reader.hpp"
#include "server/json/writer.hpp"
#include "server/native/options.hpp"
#include "tokenizers/unicode/utf8.hpp"

namespace tokserve {
namespace {

struct OptionFlag {
  std::string_view name;
  std::string_view value_name;
  std::string_view help;
};

constexpr auto kOptionFlags = std::to_array<OptionFlag>({
    {"truncation", "[longest_first|only_first|only_second|do_not_truncate]",
     "Cut rows to --max-length"},
    {"padding", "[longest|max_length|do_not_pad]",
     "longest is of the whole input, which is then read twice"},
    {"max-length", "N", "Alone, it turns truncation on (default: the model's)"},
    {"pad-to-multiple-of", "N", "Round the padded length up"},
    {"truncation-side", "left|right", "Which end is cut"},
    {"padding-side", "left|right", "Which end is padded"},
    {"pad-token", "TOKEN", "For a model that has none"},
    {"add-special-tokens", "", "On, unless you give --no-add-special-tokens"},
    {"split-special-tokens", "", "Encode their spellings as ordinary text"},
    {"add-prefix-space", "", "For byte-level models"},
    {"is-split-into-words", "", "The field is a JSON list of words"},
    {"return-overflowing-tokens", "", "What truncation cuts off becomes further rows"},
    {"stride", "N", "The tokens that those rows share"},
    {"return-attention-mask", "", "In JSON Lines, on if the model takes it"},
    {"return-token-type-ids", "", "Likewise"},
    {"return-special-tokens-mask", "", "1 for special tokens and padding"},
    {"return-offsets-mapping", "", "Where each token is in its text"},
    {"offset-unit", "char|byte|utf16", "Of those offsets"},
    {"return-length", "", "The length of each row"},
    {"return-tokens", "", "The tokens' strings"},
    {"return-word-ids", "", "The word that each token is from"},
    {"return-sequence-ids", "", "The side of a pair that each token is from"},
    {"return-truncated", "", "Whether the text did not fit"},
});

void append_option_value(Output& out, const OptionFlag& flag, std::string_view text) {
  const std::string word = lower_case(text);
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (flag.value_name.empty()) return append(out, parse_switch(text) ? "true" : "false");
  if (flag.value_name.starts_with('[') && (word == "true" || word == "false")) {
    return append(out, word);
  }
  if (flag.value_name != "N") return append_json_string(out, utf8::repair(text));
  if (error != std::errc() || end != text.data() + text.size()) {
    throw BadValue("a whole number of 0 or more", text);
  }
  append(out, std::to_string(number));
}

}  // namespace

std::vector<Setting> option_flag_table(Output& members) {
  std::vector<Setting> table;
  for (const OptionFlag& flag : kOptionFlags) {
    Setting& row =
        table.emplace_back(Setting{flag.name, std::string(flag.value_name), "", flag.help, {}});
    row.assign = [&members, &flag, key = row.key()](std::string_view text) {
      if (!members.empty()) members.push_back(',');
      append_json_string(members, key);
      members.push_back(':');
      append_option_value(members, flag, text);
    };
  }
  return table;
}

void apply_option_flags(const Output& members, RequestOptions& options) {
  apply_option_object('{' + std::string(view(members)) + '}', options);
}

void apply_option_object(std::string_view json, RequestOptions& options) {
  const std::string padded = std::string(json) + std::string(JsonParser::kPadding, ' ');
  JsonParser parser;
  read_options(parser.parse_object({padded.data(), json.size()}), {}, options);
}

}  // namespace tokserve
