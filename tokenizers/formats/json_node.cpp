#include "tokenizers/formats/json_node.hpp"

#include <map>

#include "base/utf8.hpp"

namespace tokserve::tokenizers {
namespace {

template <typename Visit>
void for_each_child(const JsonItem& parent, Visit visit) {
  const JsonItem* const end = &parent + parent.extent;
  for (const JsonItem* child = &parent + 1; child != end; child += child->extent) visit(*child);
}

std::string path_of(const JsonItem& item) {
  if (item.past_parent == 0) return "";
  const JsonItem& parent = *(&item - item.past_parent);
  if (parent.kind == JsonItem::Kind::kObject) return path_of(parent) + "." + item.key;
  std::size_t index = 0;
  for_each_child(parent, [&](const JsonItem& child) { index += &child < &item ? 1 : 0; });
  return path_of(parent) + "[" + std::to_string(index) + "]";
}

}  // namespace

JsonNode::operator bool() const noexcept { return value_ != nullptr && !is(JsonItem::Kind::kNull); }
bool JsonNode::has(std::string_view key) const { return find(key) != nullptr; }
bool JsonNode::is_string() const noexcept { return is(JsonItem::Kind::kString); }
bool JsonNode::is_boolean() const noexcept { return is(JsonItem::Kind::kBoolean); }
bool JsonNode::is_list() const noexcept { return is(JsonItem::Kind::kList); }
bool JsonNode::is_object() const noexcept { return is(JsonItem::Kind::kObject); }

// Of equal keys the last wins, as in Python.
const JsonItem* JsonNode::find(std::string_view key) const noexcept {
  const JsonItem* found = nullptr;
  if (!is_object()) return found;
  for_each_child(*value_,
                 [&](const JsonItem& child) { found = child.key == key ? &child : found; });
  return found;
}

JsonNode JsonNode::operator[](std::string_view key) const {
  if (*this) expect(is_object(), "an object");
  if (const JsonItem* found = find(key)) return JsonNode(*found);
  JsonNode absent = *this;
  absent.value_ = nullptr;
  absent.absent_path_.append(".").append(key);
  return absent;
}

std::vector<JsonNode> JsonNode::elements() const {
  expect(is_list(), "a list");
  std::vector<JsonNode> all;
  for_each_child(*value_, [&all](const JsonItem& child) { all.emplace_back(child); });
  return all;
}

std::vector<std::pair<std::string, JsonNode>> JsonNode::members() const {
  expect(is_object(), "an object");
  std::map<std::string_view, const JsonItem*> by_key;
  for_each_child(*value_, [&by_key](const JsonItem& child) { by_key[child.key] = &child; });
  std::vector<std::pair<std::string, JsonNode>> all;
  all.reserve(by_key.size());
  for (const auto& [key, child] : by_key) all.emplace_back(key, JsonNode(*child));
  return all;
}

std::vector<std::pair<std::string, JsonNode>> JsonNode::members_as_written() const {
  expect(is_object(), "an object");
  std::vector<std::pair<std::string, JsonNode>> all;
  for_each_child(*value_,
                 [&all](const JsonItem& child) { all.emplace_back(child.key, JsonNode(child)); });
  return all;
}

const std::string& JsonNode::string() const {
  expect(is_string(), "a string");
  return value_->text;
}

char32_t JsonNode::character() const {
  expect(utf8::count(string()) == 1, "one character");
  return utf8::at(string(), 0).code;
}

bool JsonNode::boolean() const {
  expect(is_boolean(), "true or false");
  return value_->whole != 0;
}

std::uint64_t JsonNode::whole_number() const {
  expect(is(JsonItem::Kind::kWhole), "a whole number of 0 or more");
  return value_->whole;
}

double JsonNode::number() const {
  expect(is(JsonItem::Kind::kWhole) || is(JsonItem::Kind::kNumber), "a number");
  return value_->number;
}

std::string JsonNode::path() const {
  const std::string dotted = (nearest_ != nullptr ? path_of(*nearest_) : "") + absent_path_;
  return dotted.substr(dotted.starts_with('.') ? 1 : 0);
}

void JsonNode::fail(const std::string& problem) const {
  const std::string where = path();
  throw LoadError(where.empty() ? problem : where + ": " + problem);
}

void JsonNode::expect(bool holds, std::string_view what) const {
  if (!holds) fail(std::string(*this ? "must be " : "is missing; it must be ").append(what));
}

}  // namespace tokserve::tokenizers
