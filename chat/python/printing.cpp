#include "chat/python/printing.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "base/utf8.hpp"
#include "chat/python/characters.hpp"
#include "chat/python/objects.hpp"

namespace tokserve::chat {
namespace {

void write_unprintable(Runtime& runtime, char32_t code) {
  if (code == '\n') return runtime.write("\\n");
  if (code == '\r') return runtime.write("\\r");
  if (code == '\t') return runtime.write("\\t");
  if (code < 0x100) return write_hex_escape(runtime, "\\x", code, 2);
  if (code < 0x10000) return write_hex_escape(runtime, "\\u", code, 4);
  write_hex_escape(runtime, "\\U", code, 8);
}

void write_string_repr(Runtime& runtime, std::string_view text) {
  const bool has_only_single_quotes =
      text.find('\'') != std::string_view::npos && text.find('"') == std::string_view::npos;
  const char quote = has_only_single_quotes ? '"' : '\'';
  runtime.spend(text.size());
  runtime.write(quote);
  std::size_t written = 0;
  for (std::size_t at = 0; at < text.size(); at += utf8::size_from_lead(text[at])) {
    const utf8::Char character = utf8::at(text, at);
    const bool is_special = text[at] == quote || text[at] == '\\';
    if (!is_special && is_printable(character.code)) continue;
    runtime.write(text.substr(written, at - written));
    written = is_special ? at : at + character.size;
    if (is_special) {
      runtime.write('\\');
    } else {
      write_unprintable(runtime, character.code);
    }
  }
  runtime.write(text.substr(written));
  runtime.write(quote);
}

void write_item_reprs(Runtime& runtime, std::string_view opening, std::span<const Value> items,
                      std::string_view closing) {
  const Runtime::DepthGuard depth(runtime);
  runtime.write(opening);
  for (const Value& item : items) {
    if (&item != items.data()) runtime.write(", ");
    write_repr(runtime, item);
  }
  runtime.write(closing);
}

void write_entry_reprs(Runtime& runtime, std::span<const DictEntry> entries) {
  const Runtime::DepthGuard depth(runtime);
  runtime.write('{');
  for (const DictEntry& entry : entries) {
    if (&entry != entries.data()) runtime.write(", ");
    write_repr(runtime, entry.key);
    runtime.write(": ");
    write_repr(runtime, entry.value);
  }
  runtime.write('}');
}

std::string repr_of_object(Runtime& runtime, Value value) {
  if (value.kind() == Kind::kRange) {
    const auto& range = value.as<IntegerRange>();
    return "range(" + std::to_string(range.start) + ", " + std::to_string(range.stop) +
           (range.step == 1 ? "" : ", " + std::to_string(range.step)) + ")";
  }
  if (value.kind() == Kind::kLoop) {
    auto& loop = value.as<LoopState>();
    return "<LoopContext " + std::to_string(loop.index()) + "/" +
           std::to_string(loop.length(runtime)) + ">";
  }
  if (value.kind() != Kind::kMacro) unsupported("printing a ", type_name(value));
  const std::string name(value.as<MacroObject>().name);
  return name.empty() ? "<Macro anonymous>" : "<Macro '" + name + "'>";
}

}  // namespace

void write_hex_escape(Runtime& runtime, std::string_view prefix, char32_t code,
                      std::size_t digits) {
  runtime.write(prefix);
  while (digits-- > 0) runtime.write("0123456789abcdef"[(code >> (4 * digits)) & 0xFU]);
}

std::string repr_of_real(double number) {
  if (std::isnan(number)) return "nan";
  if (std::isinf(number)) return number < 0 ? "-inf" : "inf";
  const double size = std::fabs(number);
  const bool is_plain = size == 0 || (size >= 1e-4 && size < 1e16);
  std::array<char, 40> room{};
  const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  std::string text(room.data(),
                   std::to_chars(room.data(), room.data() + room.size(), number, format).ptr);
  if (is_plain && text.find('.') == std::string::npos) text += ".0";
  return text;
}

void write_repr(Runtime& runtime, Value value) {
  constexpr std::size_t kStepsOfAFloat = 16;
  switch (value.kind()) {
    case Kind::kUndefined: return runtime.write("Undefined");
    case Kind::kNone: return runtime.write("None");
    case Kind::kBoolean: return runtime.write(value.as_boolean() ? "True" : "False");
    case Kind::kInteger:
      // Templates number their markers, as in '<|image_' ~ loop.index ~ '|>'.
      return runtime.write(std::to_string(value.as_integer()), tokenizers::Author::kTemplate);
    case Kind::kFloat:
      runtime.spend(kStepsOfAFloat);
      return runtime.write(repr_of_real(value.as_real()));
    case Kind::kBigInteger: return runtime.write(value.text());
    case Kind::kString:
      if (!value.is_markup()) return write_string_repr(runtime, value.text());
      return write_item_reprs(runtime, "Markup(", std::array{value.with_markup(false)}, ")");
    case Kind::kList: return write_item_reprs(runtime, "[", value.items(), "]");
    case Kind::kTuple:
      return write_item_reprs(runtime, "(", value.items(), value.items().size() == 1 ? ",)" : ")");
    case Kind::kDict: return write_entry_reprs(runtime, value.entries());
    case Kind::kKeys:
    case Kind::kValues:
    case Kind::kItems:
      runtime.write(type_name(value));
      return write_item_reprs(runtime, "([", value.items(), "])");
    case Kind::kNamespace:
      runtime.write("<Namespace ");
      write_entry_reprs(runtime, value.as<NamespaceObject>().attributes.all());
      return runtime.write('>');
    default: return runtime.write(repr_of_object(runtime, value));
  }
}

void write_str(Runtime& runtime, Value value) {
  if (value.is_string()) return runtime.write(value.text());
  if (!value.is_undefined()) write_repr(runtime, value);
}

Value to_str(Runtime& runtime, Value value) {
  if (value.is_string()) return value;
  const std::size_t mark = runtime.mark();
  write_str(runtime, value);
  return runtime.take(mark);
}

Value escaped(Runtime& runtime, Value value) {
  if (value.is_markup()) return value;
  const std::string_view text = to_str(runtime, value).text();
  const std::size_t mark = runtime.mark();
  for (const char& c : text) {
    switch (c) {
      case '&': runtime.write("&amp;"); break;
      case '<': runtime.write("&lt;"); break;
      case '>': runtime.write("&gt;"); break;
      case '"': runtime.write("&#34;"); break;
      case '\'': runtime.write("&#39;"); break;
      default: runtime.write({&c, 1});
    }
  }
  return runtime.take(mark).with_markup(true);
}

}  // namespace tokserve::chat
