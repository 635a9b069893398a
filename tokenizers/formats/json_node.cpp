#include "tokenizers/formats/json_node.hpp"

#include <nlohmann/json.hpp>

#include "tokenizers/unicode/utf8.hpp"

namespace tokserve {

JsonNode::operator bool() const noexcept { return value_ != nullptr && !value_->is_null(); }
bool JsonNode::has(std::string_view key) const { return *this && value_->contains(key); }
bool JsonNode::is_string() const noexcept { return *this && value_->is_string(); }
bool JsonNode::is_boolean() const noexcept { return *this && value_->is_boolean(); }

JsonNode JsonNode::operator[](std::string_view key) const {
  if (*this) expect(value_->is_object(), "an object");
  return {has(key) ? &*value_->find(key) : nullptr, (path_.empty() ? "" : path_ + ".").append(key)};
}

std::vector<JsonNode> JsonNode::elements() const {
  expect(*this && value_->is_array(), "a list");
  std::vector<JsonNode> all;
  for (const nlohmann::json& element : *value_)
    all.emplace_back(&element, path_ + "[" + std::to_string(all.size()) + "]");
  return all;
}

std::vector<std::pair<std::string, JsonNode>> JsonNode::members() const {
  expect(*this && value_->is_object(), "an object");
  std::vector<std::pair<std::string, JsonNode>> all;
  for (const auto& member : value_->items()) all.emplace_back(member.key(), (*this)[member.key()]);
  return all;
}

const std::string& JsonNode::string() const {
  expect(is_string(), "a string");
  return value_->get_ref<const std::string&>();
}

char32_t JsonNode::character() const {
  expect(utf8::count(string()) == 1, "one character");
  return utf8::at(string(), 0).code;
}

bool JsonNode::boolean() const {
  expect(is_boolean(), "true or false");
  return value_->get<bool>();
}

std::uint64_t JsonNode::whole_number() const {
  expect(*this && value_->is_number_unsigned(), "a whole number of 0 or more");
  return value_->get<std::uint64_t>();
}

double JsonNode::number() const {
  expect(*this && value_->is_number(), "a number");
  return value_->get<double>();
}

void JsonNode::fail(const std::string& problem) const {
  throw LoadError(path_.empty() ? problem : path_ + ": " + problem);
}

void JsonNode::expect(bool holds, std::string_view what) const {
  if (!holds) fail(std::string(*this ? "must be " : "is missing; it must be ").append(what));
}

}  // namespace tokserve
