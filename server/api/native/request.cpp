#include "server/api/native/request.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "core/json/fields.hpp"
#include "server/api/native/conversation.hpp"
#include "server/api/native/options.hpp"

namespace tokserve::api {
namespace {

constexpr auto kInputFields = std::to_array<std::string_view>(
    {"model", "text", "text_pair", "conversation", "tools", "documents", "add_generation_prompt",
     "continue_final_message", "chat_template_kwargs", "cache_salt", "return_text"});
constexpr auto kTextFields = std::span(kInputFields).subspan<1, 2>();
constexpr auto kConversationFields = std::span(kInputFields).subspan<3>();

// Where a value stands. It is spelled out only for an error.
struct Place {
  std::string_view field;
  std::optional<std::size_t> row = std::nullopt;

  [[nodiscard]] std::string name() const {
    return row ? core::indexed(field, *row) : std::string(field);
  }
};

// Reads the shapes of `text` and `text_pair`.
class TextReader {
 public:
  explicit TextReader(tokenizers::BatchInput& input) noexcept : input_(input) {}

  [[nodiscard]] bool is_sequence(core::JsonValue value) const noexcept {
    if (!input_.pre_split || !value.is_list()) return !value.is_list();
    const std::optional<core::JsonValue> first = value.element(0);
    return !first || !first->is_list();
  }

  void read_single(core::JsonValue text, std::optional<core::JsonValue> pair) {
    if (!input_.pre_split && !text.string()) core::refuse_value("text", "a string or a list", text);
    tokenizers::BatchInput::Sample& sample =
        input_.samples.emplace_back(read_sequence(text, {"text"}));
    if (pair && !is_empty(*pair)) sample.second = read_sequence(*pair, {"text_pair"});
  }

  void read_batch(core::JsonValue texts, bool may_hold_pairs) {
    texts.for_each_element([&](core::JsonValue row) {
      const Place place{"text", input_.samples.size()};
      if (may_hold_pairs && !is_sequence(row)) {
        read_pair(row, place);
      } else {
        input_.samples.emplace_back(read_sequence(row, place));
      }
    });
  }

  void read_second_halves(core::JsonValue pairs) {
    std::size_t row = 0;
    pairs.for_each_element([&](core::JsonValue pair) {
      input_.samples[row].second = read_sequence(pair, {"text_pair", row});
      ++row;
    });
  }

 private:
  static bool is_empty(core::JsonValue value) noexcept {
    return value.size() == 0U || value.string() == std::string_view();
  }

  void read_pair(core::JsonValue row, const Place& place) {
    const std::optional<core::JsonValue> first = row.element(0);
    const std::optional<core::JsonValue> second = row.element(1);
    if (!first || !second || row.size() != 2U) {
      const std::string_view hint = input_.pre_split ? "" : "; for words, set is_split_into_words";
      throw InputError(
          place.name() + " must hold exactly two texts to be a pair" + std::string(hint),
          place.name());
    }
    input_.samples.push_back({read_sequence(*first, place), read_sequence(*second, place)});
  }

  tokenizers::BatchInput::Sequence read_sequence(core::JsonValue value, const Place& place) {
    const std::size_t begin = input_.texts.size();
    if (input_.pre_split) {
      read_words(value, place);
    } else if (const auto text = value.string()) {
      input_.texts.push_back(*text);
    } else {
      core::refuse_value(place.name(), "a string", value);
    }
    return {static_cast<std::uint32_t>(begin),
            static_cast<std::uint32_t>(input_.texts.size() - begin)};
  }

  void read_words(core::JsonValue words, const Place& place) {
    if (!words.is_list()) {
      core::refuse_value(place.name(), "a list of words, as is_split_into_words is set", words);
    }
    const std::size_t begin = input_.texts.size();
    words.for_each_element([&](core::JsonValue word) {
      const std::optional<std::string_view> text = word.string();
      if (!text)
        core::refuse_value(core::indexed(place.name(), input_.texts.size() - begin), "a string",
                           word);
      input_.texts.push_back(*text);
    });
  }

  tokenizers::BatchInput& input_;
};

void check_pairs_match(std::size_t rows, core::JsonValue pairs, std::size_t max_batch) {
  if (!pairs.is_list()) core::refuse_value("text_pair", "a list, as text is a batch", pairs);
  const std::size_t pair_rows = core::check_batch_size("text_pair", pairs, max_batch);
  if (pair_rows == rows) return;
  throw InputError("text_pair must have as many rows as text: " + std::to_string(rows) + ", not " +
                       std::to_string(pair_rows),
                   "text_pair");
}

void refuse_any(core::JsonValue body, std::span<const std::string_view> fields,
                std::string_view why) {
  body.for_each_member([&](std::string_view name, core::JsonValue value) {
    if (value.is_null() || std::ranges::find(fields, name) == fields.end()) return;
    throw InputError(std::string(name).append(why), std::string(name));
  });
}

void read_chat_request(core::JsonValue body, core::EncodeRequest& request) {
  refuse_any(body, kTextFields, " cannot be given with conversation");
  if (body.member("is_split_into_words") && request.options.is_split_into_words == true) {
    throw InputError("is_split_into_words cannot be set with conversation", "is_split_into_words");
  }
  request.options.is_split_into_words = false;
  // The template writes its own, so only the request itself can ask for more.
  if (!body.member("add_special_tokens")) request.options.add_special_tokens = false;
  if (const auto value = body.member("return_text")) {
    request.return_text = core::read_boolean("return_text", *value);
  }
  request.is_batch = false;
  request.arena.reset();
  request.conversation = read_conversation(body, request.arena);
}

}  // namespace

void read_native_request(core::JsonValue body, const core::ModelSet& models,
                         const config::Limits& limits, core::EncodeRequest& request) {
  request.model = &models.find(core::read_optional_string("model", body));
  request.options = request.model->defaults();
  read_options(body, kInputFields, request.options);
  request.conversation.reset();
  request.return_text = false;
  if (body.member("conversation")) return read_chat_request(body, request);

  const std::optional<core::JsonValue> text = body.member("text");
  const std::optional<core::JsonValue> pair = body.member("text_pair");
  if (!text)
    throw InputError(ErrorCause::kMissingField, "text is required, or else conversation", "text");
  refuse_any(body, kConversationFields, " needs conversation in place of text");
  if (body.member("parse_control_tokens")) {
    throw InputError("parse_control_tokens needs conversation; for text, see split_special_tokens",
                     "parse_control_tokens");
  }

  request.input.texts.clear();
  request.input.samples.clear();
  request.input.pre_split = request.options.is_split_into_words.value_or(false);
  TextReader reader(request.input);
  request.is_batch = !reader.is_sequence(*text);
  if (!request.is_batch) return reader.read_single(*text, pair);

  const std::size_t rows = core::check_batch_size("text", *text, limits.max_batch);
  if (pair) check_pairs_match(rows, *pair, limits.max_batch);
  reader.read_batch(*text, /*may_hold_pairs=*/!pair);
  if (pair) reader.read_second_halves(*pair);
}

}  // namespace tokserve::api
