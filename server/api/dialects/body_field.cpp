#include "server/api/dialects/body_field.hpp"

#include "base/errors.hpp"
#include "core/json/fields.hpp"
#include "server/api/dialects/prompt_fields.hpp"

namespace tokserve::api {

std::string BodyField::name() const {
  if (parent_ == nullptr) return {};
  std::string outer = parent_->name();
  if (key_.empty()) return core::indexed(outer, index_);
  return outer.append(outer.empty() ? "" : ".").append(key_);
}

std::optional<BodyField> BodyField::member(std::string_view key) const& {
  if (const auto found = value_.member(key)) return BodyField(*found, this, key, 0);
  if (!value_.is_object()) refuse_value("an object");
  return std::nullopt;
}

BodyField BodyField::required(std::string_view key) const& {
  if (const auto found = member(key)) return *found;
  BodyField(value_, this, key, 0).refuse("is required");
}

std::optional<std::string_view> BodyField::optional_string(std::string_view key) const {
  const std::optional<BodyField> found = member(key);
  return found ? std::optional(found->string()) : std::nullopt;
}

std::string_view BodyField::required_string(std::string_view key) const {
  return required(key).string();
}

std::string_view BodyField::string() const {
  if (const auto text = value_.string()) return *text;
  refuse_value("a string");
}

void BodyField::refuse(std::string_view reason) const {
  throw InputError(name().append(" ").append(reason), name());
}

void BodyField::refuse_member(std::string_view key, std::string_view reason) const {
  const std::optional<BodyField> field = member(key);
  if (field && !holds_nothing(field->value())) field->refuse(reason);
}

void BodyField::refuse_value(std::string_view expected) const {
  core::refuse_value(name(), expected, value_);
}

void BodyField::refuse_type(std::string_view type, std::string_view known) const {
  // The message reaches logs, so it quotes only what looks like a type.
  constexpr std::size_t kLongestType = 64;
  const bool is_quotable =
      !type.empty() && type.size() <= kLongestType &&
      type.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
  refuse((is_quotable ? "has the type " + std::string(type) : "has an unknown type") +
         ", which cannot be counted or rendered; here tokserve takes only " + std::string(known));
}

}  // namespace tokserve::api
