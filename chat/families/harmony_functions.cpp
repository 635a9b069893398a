// A JSON schema as Harmony prints it. The result is not always valid TypeScript, since nothing is
// escaped, but it is what the model is served.
#include <algorithm>
#include <optional>
#include <utility>

#include "chat/families/harmony.hpp"
#include "chat/python/strings.hpp"

namespace tokserve::chat::families {
namespace {

class TypeScriptWriter {
 public:
  explicit TypeScriptWriter(PromptWriter& out) noexcept : out_(out), runtime_(out.runtime()) {}

  void write_function(const Tool& tool) {
    if (tool.description.is_string()) write_description(tool.description.text());
    out_.markup("type ");
    out_.text(tool.name);
    out_.markup(" = (");
    if (!tool.parameters.is_none()) {
      out_.markup("_: ");
      write_type(tool.parameters, 0);
    }
    out_.markup(") => any;\n\n");
  }

 private:
  using Text = std::optional<std::string_view>;

  static constexpr std::size_t kVariantIndent = 3;
  static constexpr std::size_t kPropertyIndent = 4;

  Value member(Value schema, std::string_view key) {
    runtime_.spend(1 + (schema.is_dict() ? schema.entries().size() : 0));
    return schema.find(key);
  }
  Text text_member(Value schema, std::string_view key) {
    const Value value = member(schema, key);
    return value.is_string() ? Text(value.text()) : std::nullopt;
  }
  std::span<const Value> list_member(Value schema, std::string_view key) {
    const Value value = member(schema, key);
    if (!value.is_list()) return {};
    runtime_.spend(value.items().size());
    return value.items();
  }

  void write_indent(std::size_t indent) { runtime_.write_repeated(" ", indent); }

  void write_comment(Text text, std::size_t indent) {
    if (!text) return;
    write_indent(indent);
    out_.markup("// ");
    out_.text(*text);
    out_.markup("\n");
  }

  void write_description(std::string_view text) {
    while (!text.empty()) {
      std::string_view line = text.substr(0, text.find('\n'));
      const bool has_end = line.size() < text.size();
      text.remove_prefix(line.size() + (has_end ? 1 : 0));
      if (has_end && line.ends_with('\r')) line.remove_suffix(1);
      write_comment(line, 0);
    }
  }

  void write_quoted(std::string_view text) {
    out_.markup("\"");
    out_.text(text);
    out_.markup("\"");
  }

  // Joins what write(text) makes of the strings among the items. False if there are none.
  bool write_union(std::span<const Value> items, const auto& write) {
    bool has_any = false;
    for (const Value item : items) {
      if (!item.is_string()) continue;
      if (std::exchange(has_any, true)) out_.markup(" | ");
      write(item.text());
    }
    return has_any;
  }

  void write_type(Value schema, std::size_t indent) {
    const Runtime::DepthGuard depth(runtime_);
    if (member(schema, "oneOf").is_list()) return write_variants(schema, indent);
    const auto write_name = [this](std::string_view name) {
      out_.text(name == "integer" ? "number" : name);
    };
    if (write_union(list_member(schema, "type"), write_name)) return;

    const Text type = text_member(schema, "type");
    if (type == "object") return write_object(schema, indent);
    if (type == "array") {
      const Value items = member(schema, "items");
      if (items.is_undefined()) return out_.markup("Array<any>");
      write_type(items, indent);
      return out_.markup("[]");
    }
    const auto write_choice = [this](std::string_view choice) { write_quoted(choice); };
    if (type == "string" && write_union(list_member(schema, "enum"), write_choice)) return;
    const bool is_known =
        type == "string" || type == "number" || type == "integer" || type == "boolean";
    write_name(is_known ? *type : "any");
  }

  void write_nullable_type(Value schema, std::size_t indent) {
    const std::size_t start = runtime_.mark();
    write_type(schema, indent);
    const Value nullable = member(schema, "nullable");
    if (nullable.kind() == Value::Kind::kBoolean && nullable.as_boolean() &&
        find_first(runtime_, runtime_.written_since(start).text, "null") == kNowhere) {
      out_.markup(" | null");
    }
  }

  // Within an object, the default of an enum goes without quotes.
  void write_default(std::string_view before, Value schema, bool is_in_object) {
    const Value value = member(schema, "default");
    if (value.is_undefined()) return;
    out_.markup(before, "default: ");
    if (value.is_string() && list_member(schema, "enum").empty()) {
      write_quoted(value.text());
    } else if (value.is_string() && is_in_object) {
      out_.text(value.text());
    } else {
      out_.json(value, kCompactSerdeJson);
    }
  }

  void write_variant(Value variant, Text description, std::size_t indent, bool is_in_object) {
    write_indent(indent);
    out_.markup(" | ");
    write_nullable_type(variant, indent + kVariantIndent);
    if (description) {
      out_.markup(" // ");
      out_.text(*description);
    }
    write_default(description ? " " : " // ", variant, is_in_object);
  }

  void write_variants(Value schema, std::size_t indent) {
    for (const Value variant : list_member(schema, "oneOf")) {
      out_.markup("\n");
      write_variant(variant, text_member(variant, "description"), indent, false);
    }
  }

  void write_object(Value schema, std::size_t indent) {
    write_comment(text_member(schema, "description"), indent);
    out_.markup("{\n");
    if (const Value properties = member(schema, "properties"); properties.is_dict()) {
      // No key is invalid UTF-8, so that stands for what is not a string.
      const auto name_of = [](Value item) { return item.is_string() ? item.text() : "\xFF"; };
      const StringIndex required(list_member(schema, "required"), name_of, runtime_);
      for (const auto& [key, property] : properties.entries()) {
        write_property(key.text(), required.find(key.text()).has_value(), property, indent);
      }
    }
    write_indent(indent);
    out_.markup("}");
  }

  void write_property_comments(Value property, std::size_t indent) {
    if (const Text title = text_member(property, "title")) {
      write_comment(title, indent);
      write_indent(indent);
      out_.markup("//\n");
    }
    if (member(property, "oneOf").is_undefined()) {
      write_comment(text_member(property, "description"), indent);
    }
    const std::span<const Value> examples = list_member(property, "examples");
    if (!examples.empty()) write_comment("Examples:", indent);
    for (const Value example : examples) {
      if (!example.is_string()) continue;
      write_indent(indent);
      out_.markup("// - ");
      write_quoted(example.text());
      out_.markup("\n");
    }
  }

  void write_key(std::string_view key, bool is_required, std::size_t indent) {
    write_indent(indent);
    out_.text(key);
    out_.markup(is_required ? ":" : "?:");
  }

  void write_property(std::string_view key, bool is_required, Value property, std::size_t indent) {
    write_property_comments(property, indent);
    const Value variants = member(property, "oneOf");
    if (variants.is_list()) return write_varied_property(key, is_required, property, indent);
    write_key(key, is_required, indent);
    out_.markup(" ");
    write_nullable_type(property, indent + kPropertyIndent);
    out_.markup(",");
    if (variants.is_undefined()) write_default(" // ", property, true);
    out_.markup("\n");
  }

  void write_varied_property(std::string_view key, bool is_required, Value property,
                             std::size_t indent) {
    const std::span<const Value> variants = list_member(property, "oneOf");
    const Text description = text_member(property, "description");
    if (variants.empty() || text_member(variants.front(), "description") != description) {
      write_comment(description, indent);
    }
    if (!member(property, "default").is_undefined()) {
      write_indent(indent);
      write_default("// ", property, true);
      out_.markup("\n");
    }
    write_key(key, is_required, indent);
    out_.markup("\n");
    for (const Value& variant : variants) {
      const Text own = text_member(variant, "description");
      const bool is_described = description && (&variant == variants.data() || own == description);
      write_variant(variant, is_described ? std::nullopt : own, indent, true);
      out_.markup("\n");
    }
    write_indent(indent);
    out_.markup(",\n");
  }

  PromptWriter& out_;
  Runtime& runtime_;
};

}  // namespace

void write_harmony_functions(PromptWriter& out, std::span<const Tool> tools) {
  for (const Tool& tool : tools) TypeScriptWriter(out).write_function(tool);
}

}  // namespace tokserve::chat::families
