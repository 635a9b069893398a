#include "bulk/json_record.hpp"

#include <algorithm>
#include <cstring>

#include "base/errors.hpp"
#include "base/json_writer.hpp"
#include "base/messages.hpp"
#include "bulk/conversation_hint.hpp"
#include "bulk/json_scanner.hpp"
#include "bulk/record_source.hpp"
#include "bulk/table.hpp"
#include "bulk/valid_utf8.hpp"
#include "config/values.hpp"
#include "core/json/unescape.hpp"

namespace tokserve::bulk {
namespace {

constexpr std::string_view kBodyNoun = "the body";  // What the parser's messages start with.

// What people often take for records.
std::string_view likely_cause(std::string_view record) {
  if (record.starts_with('[') || record == "{" || record.ends_with("},")) {
    return "; a file must be one array of objects or have an object on each line, which jq -c "
           "makes of other JSON";
  }
  if (record.starts_with("{'")) return "; JSON has double quotes, unlike what Python prints";
  if (record.empty()) return "; is there a comma too many?";
  if (record.find_first_of("{\"-0123456789") != 0)
    return "; take out any title, comment or code fence";
  return {};
}

// Gives the scanner's messages the form of the parser's.
template <typename Scan>
void explaining_scan(const Scan& scan) {
  try {
    scan();
  } catch (const InputError& error) {
    if (std::string_view(error.what()).starts_with(kBodyNoun)) throw;
    throw InputError(std::string(kBodyNoun) + " is not valid JSON: " + error.what());
  }
}

}  // namespace

JsonRecord::JsonRecord(WantedColumns columns, tokenizers::Kernel kernel)
    : columns_(columns), kernel_(kernel) {
  if (!columns.are_texts || !core::unescapes_faster_in_place(kernel)) return;
  // Decoding in place saves a pass over most of the input, but spoils what --keep would copy.
  for (const std::string& name : columns.names.first(columns.first_kept)) {
    const auto is_alike = [&](const std::string& kept) { return is_same_name(kept, name); };
    if (std::ranges::none_of(columns.names.subspan(columns.first_kept), is_alike)) {
      decoded_in_place_.emplace_back(name);
    }
  }
}

void JsonRecord::read(std::span<char> record, std::string_view noun, std::span<FieldValue> used,
                      Output& kept) {
  std::string_view text(record.data(), record.size());
  // Files that were joined bring their byte order marks along.
  if (text.starts_with(kUtf8Mark)) text.remove_prefix(kUtf8Mark.size());
  if (!is_valid_utf8(text)) throw InputError(std::string(noun) + " is not valid UTF-8");
  try {
    // The parser has the words for what else it is.
    if (!text.starts_with('{') && !config::trimmed(text).empty() &&
        !config::trimmed(text).starts_with('{')) {
      object_ = parser_.parse_object(text);
    }
    explaining_scan([&] { scan(record.last(text.size())); });
    parse_used(used);
    append_kept(kept);
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    if (!message.starts_with(kBodyNoun)) throw;
    throw InputError(std::string(noun)
                         .append(message.substr(kBodyNoun.size()))
                         .append(likely_cause(config::trimmed(text))));
  }
}

void JsonRecord::scan(std::span<char> record) {
  members_.clear();
  unescaped_keys_.clear();
  MemberScanner scanner({record.data(), record.size()});
  while (const std::optional<std::string_view> quoted = scanner.next_key()) {
    const std::string_view key = decode_key(*quoted);
    const std::span<char> rest = record.subspan(scanner.position());
    if (!rest.empty() && rest[0] == '"' &&
        std::ranges::find(decoded_in_place_, key) != decoded_in_place_.end()) {
      const core::Unescaped string = core::unescape_in_place(rest.subspan(1), kernel_);
      scanner.pass(string.source_bytes + 2);
      members_.push_back({key, string.text, true});
    } else {
      members_.push_back({key, scanner.pass_value(), false});
    }
  }
}

std::string_view JsonRecord::decode_key(std::string_view quoted) {
  const std::string_view written = quoted.substr(1, quoted.size() - 2);
  if (written.find('\\') == std::string_view::npos) return written;
  excerpt_.clear();
  append(excerpt_, R"({"key":)");
  append(excerpt_, quoted);
  excerpt_.push_back(',');
  try {
    return unescaped_keys_.emplace_back(*parse_excerpt().member("key")->string());
  } catch (const InputError&) {
    return written;  // It spells no text, so it is not one that is wanted.
  }
}

// As in a request, the last of a key counts, and null only if there is nothing else.
const JsonRecord::Member* JsonRecord::try_find(const std::string& name) const noexcept {
  const Member* exact = nullptr;
  for (const Member& member : members_) {
    if (member.key != name) continue;
    if (exact == nullptr || member.is_decoded || member.value != "null") exact = &member;
  }
  if (exact != nullptr) return exact;

  const auto is_alike = [&](const Member& member) { return is_same_name(member.key, name); };
  if (std::ranges::count_if(members_, is_alike) != 1) return nullptr;
  return &*std::ranges::find_if(members_, is_alike);
}

const JsonRecord::Member& JsonRecord::find(const std::string& name) const {
  if (const Member* member = try_find(name)) return *member;
  std::vector<std::string> keys;
  keys.reserve(members_.size());
  std::string hint;
  for (const Member& member : members_) {
    keys.emplace_back(member.key);
    if (hint.empty() && &name == columns_.names.data() && spells_messages(member.value)) {
      hint = conversation_hint(member.key);
    }
  }
  throw InputError("it has no field " + in_quotes(name) +
                   (keys.empty() ? "" : ", only " + list_names(keys)) + hint);
}

void JsonRecord::parse_used(std::span<FieldValue> used) {
  excerpt_.clear();
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (i >= columns_.first_optional && try_find(columns_.names[i]) == nullptr) {
      used[i] = {.json = {}, .text = {}, .is_absent = true};
      continue;
    }
    const auto& [key, value, is_decoded] = find(columns_.names[i]);
    used[i] = {std::nullopt, value};
    if (is_decoded) continue;
    if (value == "NaN" || value == "Infinity" || value == "-Infinity") {
      if (i < columns_.first_optional)
        throw InputError(columns_.names[i] + " must not be " + std::string(value));
      used[i] = {.json = {}, .text = {}, .is_absent = true};  // As pandas has what is missing.
      continue;
    }
    used[i] = {core::JsonValue(), key};
    if (excerpt_.empty()) excerpt_.push_back('{');
    append_json_string(excerpt_, key);
    excerpt_.push_back(':');
    append(excerpt_, value);
    excerpt_.push_back(',');
  }
  if (excerpt_.empty()) return;
  object_ = parse_excerpt();
  auto next = used.begin();
  object_.for_each_member([&](std::string_view /*key*/, core::JsonValue value) {
    while (!next->json) ++next;
    (next++)->json = value;
  });
}

void JsonRecord::append_kept(Output& kept) const {
  for (const std::string& name : columns_.names.subspan(columns_.first_kept)) {
    const Member& member = find(name);
    append_json_string(kept, name);
    kept.push_back(':');
    explaining_scan([&] { append_without_space(kept, member.value); });
    kept.push_back(',');
  }
}

// The excerpt ends in a comma, in place of its closing brace.
core::JsonValue JsonRecord::parse_excerpt() {
  excerpt_.back() = '}';
  std::memset(excerpt_.room(core::JsonParser::kPadding), ' ', core::JsonParser::kPadding);
  return parser_.parse_object(view(excerpt_));
}

}  // namespace tokserve::bulk
