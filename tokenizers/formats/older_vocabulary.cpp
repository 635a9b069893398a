#include "tokenizers/formats/older_vocabulary.hpp"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/json_document.hpp"
#include "tokenizers/support/messages.hpp"
#include "tokenizers/unicode/properties.hpp"
#include "tokenizers/unicode/utf8.hpp"

namespace tokserve {
namespace {

std::vector<std::string_view> lines_of_file(const ModelFile& file) {
  const auto refuse = [&file](const std::string& why) { throw LoadError(file.name + ": " + why); };
  std::string_view text = without_bom(file.content);
  if (text.empty()) refuse("it is empty");
  if (const std::string_view fault = fault_at_start(file.content); !fault.empty()) {
    refuse(std::string(fault));
  }
  // A lone CR may be part of a token, unless the file has no other line ends.
  const char line_end = text.find('\n') != std::string_view::npos ? '\n' : '\r';
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find(line_end));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines.push_back(line);
    if (!utf8::is_valid(line)) refuse("line " + std::to_string(lines.size()) + " is not UTF-8");
  }
  return lines;
}

void start_element(std::string& json) {
  if (json.size() > 1) json += ',';
}

}  // namespace

OlderVocabulary read_vocab_txt(const ModelFile& file) {
  std::vector<std::string_view> tokens = lines_of_file(file);
  OlderVocabulary vocabulary;
  vocabulary.ids.reserve(tokens.size());
  // Even a blank line takes an id, and a repeated token has the id of its last line.
  for (std::size_t id = 0; id < tokens.size(); ++id) {
    std::string_view& token = tokens[id];
    token = token.substr(0, unicode::skip_whitespace_back(token, token.size(), 0));
    vocabulary.ids[std::string(token)] = id;
  }
  const bool has_repeats = vocabulary.ids.size() < tokens.size();
  std::string& json = vocabulary.json = "{";
  for (std::size_t id = 0; id < tokens.size(); ++id) {
    if (has_repeats && vocabulary.ids[std::string(tokens[id])] != id) continue;
    start_element(json);
    json.append(as_json_string(tokens[id])).append(":").append(std::to_string(id));
  }
  json += '}';
  return vocabulary;
}

OlderVocabulary read_vocab_json(const ModelFile& file) {
  OlderVocabulary vocabulary;
  in_file(file, [&] {
    const JsonDocument document(file.content);
    auto members = document.root().members();
    vocabulary.ids.reserve(members.size());
    for (auto& [token, id] : members) vocabulary.ids[std::move(token)] = id.whole_number();
  });
  vocabulary.json = without_bom(file.content);
  return vocabulary;
}

std::string read_merges_txt(const ModelFile& file) {
  std::string json = "[";
  std::size_t number = 0;
  for (std::string_view line : lines_of_file(file)) {
    ++number;
    line = line.substr(0, line.find_last_not_of(" \t") + 1);
    if (line.empty() || line.starts_with("#version")) continue;
    if (std::ranges::count(line, ' ') != 1) {
      throw LoadError(file.name + ": line " + std::to_string(number) + ", " + in_quotes(line) +
                      ", is not two tokens with a space between them");
    }
    const std::size_t space = line.find(' ');
    start_element(json);
    json.append("[").append(as_json_string(line.substr(0, space))).append(",");
    json.append(as_json_string(line.substr(space + 1))).append("]");
  }
  return json + ']';
}

std::string as_json_string(std::string_view text) {
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  std::string json = "\"";
  for (const char letter : text) {
    if (utf8::byte(letter) < ' ') {
      json.append("\\u00").append({kHexDigits[letter / 16], kHexDigits[letter % 16]});
      continue;
    }
    if (letter == '"' || letter == '\\') json += '\\';
    json += letter;
  }
  json += '"';
  return json;
}

}  // namespace tokserve
