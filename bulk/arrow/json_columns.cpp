#include "bulk/arrow/json_columns.hpp"

#include <bit>
#include <charconv>
#include <utility>

#include "base/errors.hpp"
#include "core/json/column_layout.hpp"

namespace tokserve::bulk {

JsonColumns::JsonColumns(std::span<const JsonType> types) : types_(types), line_(types) {
  for (const JsonType& type : types) builders_.emplace_back(type);
}

std::size_t JsonColumns::add(std::string_view line) {
  line_.read(line);
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < types_.size(); ++i) {
    const bool is_text = types_[i].kind == JsonType::Kind::kJsonText && line_.text(i) != "null";
    bytes += builders_[i].add(is_text ? chat::Value::string(line_.text(i))
                                      : line_.value(i).value_or(chat::Value()));
  }
  return bytes;
}

void JsonColumns::take(NamedColumns& columns) {
  for (std::size_t i = 0; i < types_.size(); ++i) {
    columns.emplace_back(types_[i].name, builders_[i].take());
  }
}

JsonColumns::Builder::Builder(const JsonType& type) : type_(&type) {
  for (const JsonType& child : type.children) children_.emplace_back(child);
}

std::size_t JsonColumns::Builder::add(chat::Value value) {
  using enum JsonType::Kind;
  const bool is_null = value.is_none();
  is_valid_.push_back(is_null ? 0 : 1);
  std::size_t bytes = sizeof(std::uint64_t);
  switch (type_->kind) {
    case kBoolean:
      expect(is_null || value.kind() == chat::Value::Kind::kBoolean);
      values_.push_back(!is_null && value.as_boolean() ? 1 : 0);
      break;
    case kNull:
    case kString:
    case kJsonText:
      expect(is_null || value.is_string());
      lengths_.push_back(static_cast<std::uint32_t>(value.text().size()));
      append(values_, value.text());
      return bytes + value.text().size();
    case kList:
      expect(is_null || value.is_list());
      lengths_.push_back(static_cast<std::uint32_t>(value.items().size()));
      for (const chat::Value& item : value.items()) bytes += children_[0].add(item);
      break;
    case kStruct:
      expect(is_null || value.is_dict());
      for (Builder& child : children_) {
        const chat::Value member = value.find(child.type_->name);
        bytes += child.add(member.is_undefined() ? chat::Value::none() : member);
      }
      break;
    default:
      const std::uint64_t bits = is_null ? 0 : bits_of_number(value);
      append(values_, core::bytes_of(&bits, 1).substr(0, type_->kind == kInt32 ? 4 : 8));
  }
  return bytes;
}

std::uint64_t JsonColumns::Builder::bits_of_number(chat::Value value) const {
  using ValueKind = chat::Value::Kind;
  const bool is_float = type_->kind == JsonType::Kind::kFloat;
  if (value.kind() == ValueKind::kInteger) {
    return is_float ? std::bit_cast<std::uint64_t>(static_cast<double>(value.as_integer()))
                    : static_cast<std::uint64_t>(value.as_integer());
  }
  expect(value.kind() == (is_float ? ValueKind::kFloat : ValueKind::kBigInteger));
  if (is_float) return std::bit_cast<std::uint64_t>(value.as_real());
  std::uint64_t integer = 0;
  std::from_chars(value.text().begin(), value.text().end(), integer);
  return integer;
}

void JsonColumns::Builder::expect(bool fits) const {
  if (!fits) throw InputError("an input has changed since the types of its columns were found");
}

core::ArrowData JsonColumns::Builder::take() {
  core::ArrowData data = take_values();
  data.set_nulls(is_valid_);
  is_valid_.clear();
  values_.clear();
  lengths_.clear();
  return data;
}

core::ArrowData JsonColumns::Builder::take_values() {
  using enum JsonType::Kind;
  using core::ArrowData;
  switch (type_->kind) {
    case kBoolean:
      return ArrowData::booleans(
          {reinterpret_cast<const std::uint8_t*>(values_.data()), values_.size()});
    case kInt32: return ArrowData::numbers<std::int32_t>(std::move(values_));
    case kInt64: return ArrowData::numbers<std::int64_t>(std::move(values_));
    case kUint64: return ArrowData::numbers<std::uint64_t>(std::move(values_));
    case kFloat: return ArrowData::numbers<double>(std::move(values_));
    case kList: return ArrowData::lists(children_[0].take(), lengths_);
    case kStruct: break;
    default: return ArrowData::strings(std::move(values_), lengths_);
  }
  NamedColumns members;
  for (Builder& child : children_) members.emplace_back(child.type_->name, child.take());
  return ArrowData::record(std::move(members), is_valid_.size());
}

}  // namespace tokserve::bulk
