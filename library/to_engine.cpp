#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "library/bridge.hpp"

namespace tokserve::library {
namespace {

// Each installed enum is cast to the engine's.
template <auto Installed, auto Engine>
constexpr bool kAreAlike = static_cast<int>(Installed) == static_cast<int>(Engine);
static_assert(
    kAreAlike<v1::Truncation::kDoNotTruncate, tokenizers::Truncation::Strategy::kNone> &&
    kAreAlike<v1::Truncation::kLongestFirst, tokenizers::Truncation::Strategy::kLongestFirst> &&
    kAreAlike<v1::Truncation::kOnlyFirst, tokenizers::Truncation::Strategy::kOnlyFirst> &&
    kAreAlike<v1::Truncation::kOnlySecond, tokenizers::Truncation::Strategy::kOnlySecond>);
static_assert(kAreAlike<v1::Padding::kDoNotPad, tokenizers::Padding::Strategy::kNone> &&
              kAreAlike<v1::Padding::kLongest, tokenizers::Padding::Strategy::kLongest> &&
              kAreAlike<v1::Padding::kMaxLength, tokenizers::Padding::Strategy::kFixed>);
static_assert(kAreAlike<v1::Side::kLeft, tokenizers::Side::kLeft> &&
              kAreAlike<v1::Side::kRight, tokenizers::Side::kRight>);
static_assert(kAreAlike<v1::OffsetUnit::kChar, tokenizers::OffsetUnit::kChar> &&
              kAreAlike<v1::OffsetUnit::kByte, tokenizers::OffsetUnit::kByte> &&
              kAreAlike<v1::OffsetUnit::kUtf16, tokenizers::OffsetUnit::kUtf16>);
static_assert(kAreAlike<v1::ChunkFormat::kText, core::ChunkFormat::kText> &&
              kAreAlike<v1::ChunkFormat::kMarkdown, core::ChunkFormat::kMarkdown> &&
              kAreAlike<v1::ChunkFormat::kCode, core::ChunkFormat::kCode>);

template <typename T, typename Given>
void set_option(std::optional<T>& option, const Given& given) {
  option = static_cast<T>(given);
}

template <typename T, typename Given>
void set_option(std::optional<T>& option, const std::optional<Given>& given) {
  if (given) set_option(option, *given);
}

// Sets each option for which `given` has a member of the same name, unless that is empty.
template <typename Given>
void set_options(const Given& given, core::RequestOptions& options) {
  core::for_each_option([&]<typename Member>(Member member, const core::OptionInfo& /*info*/) {
    if constexpr (std::is_invocable_v<Member, const Given&>) {
      set_option(member(options), member(given));
    }
  });
}

// The engine trusts its texts. An error names `field`, and the place in it if it is a list.
std::string_view checked_text(std::string_view text, std::string_view field,
                              std::optional<std::size_t> place = {}) {
  if (text.empty()) return "";  // An empty view may be null.
  if (text.size() < kGiB && simdjson::validate_utf8(text)) return text;
  std::string name(field);
  if (place) name += '[' + std::to_string(*place) + ']';
  throw engine::InputError(
      name + (text.size() < kGiB ? " is not valid UTF-8" : " must be shorter than 1 GiB"));
}

chat::Value parse_argument(std::string_view json, const std::string& field, chat::Arena& arena) {
  const std::optional<chat::Value> value = chat::parse_json(checked_text(json, field), arena);
  if (!value) throw engine::InputError(field + " is not valid JSON");
  return *value;
}

chat::Value messages_of(const v1::ChatInput& input, chat::Arena& arena) {
  if (!input.messages_json.empty()) {
    if (!input.messages.empty())
      throw engine::InputError("give messages or messages_json, not both");
    const chat::Value list = parse_argument(input.messages_json, "messages_json", arena);
    if (list.is_list() && std::ranges::all_of(list.items(), &chat::Value::is_dict)) return list;
    throw engine::InputError("messages_json must be a list of objects");
  }
  std::vector<chat::Value> list;
  for (const auto& [role, content] : input.messages) {
    // A string's address tells whose it is, so each message has keys of its own.
    const auto entry = [&](std::string_view key, std::string_view text) {
      return chat::DictEntry{arena.string(key),
                             chat::Value::string(checked_text(text, "messages", list.size()))};
    };
    list.push_back(arena.dict(std::array{entry("role", role), entry("content", content)}));
  }
  return arena.list(list);
}

}  // namespace

void fill_request(std::span<const v1::Input> inputs, bool is_batch,
                  const v1::EncodeOptions& options, core::EncodeRequest& request) {
  request.options = request.model->defaults();
  set_options(options, request.options);
  request.conversation.reset();

  tokenizers::BatchInput& batch = request.input;
  batch.texts.clear();
  batch.samples.clear();
  const auto add = [&](std::string_view text,
                       std::string_view field) -> tokenizers::BatchInput::Sequence {
    batch.texts.push_back(
        checked_text(text, field, is_batch ? std::optional(batch.samples.size()) : std::nullopt));
    return {static_cast<std::uint32_t>(batch.texts.size() - 1), 1};
  };
  for (const v1::Input& input : inputs) {
    tokenizers::BatchInput::Sample sample{add(input.text(), "text"), std::nullopt};
    if (const auto pair = input.text_pair(); pair && (is_batch || !pair->empty())) {
      sample.second = add(*pair, "text_pair");
    }
    batch.samples.push_back(sample);
  }
}

void fill_request(const v1::ChatInput& input, const v1::EncodeOptions& options,
                  core::EncodeRequest& request) {
  request.options = request.model->defaults();
  set_options(options, request.options);
  set_options(input, request.options);

  chat::Arena& arena = request.arena;
  arena.reset();
  chat::Conversation conversation;
  conversation.param = "messages";
  conversation.messages = messages_of(input, arena);
  if (!input.tools_json.empty()) {
    conversation.tools = parse_argument(input.tools_json, "tools_json", arena);
  }
  if (!input.documents_json.empty()) {
    conversation.documents = parse_argument(input.documents_json, "documents_json", arena);
  }
  if (!input.chat_template_kwargs_json.empty()) {
    const std::string field = "chat_template_kwargs_json";
    conversation.variables = parse_argument(input.chat_template_kwargs_json, field, arena);
    if (!conversation.variables.is_dict()) throw engine::InputError(field + " must be an object");
    core::check_template_variables(conversation.variables);
  }
  conversation.add_generation_prompt = input.add_generation_prompt;
  conversation.continue_final_message = input.continue_final_message;
  request.conversation = conversation;
}

core::ChunkRequest chunk_request(core::Model& model, std::string_view text,
                                 const v1::ChunkOptions& options) {
  core::ChunkRequest request{
      .model = &model, .options = model.defaults(), .texts = {checked_text(text, "text")}};
  checked_text(options.prefix, "prefix");
  set_options(options, request.options);
  core::for_each_chunk_option([&](auto member, const core::OptionInfo& /*info*/) {
    set_option(member(request.chunking), member(options));
  });
  return request;
}

}  // namespace tokserve::library
