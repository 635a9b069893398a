#include "tokenizers/formats/vocabulary_files/tables.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/messages.hpp"
#include "base/utf8.hpp"
#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/json_document.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::tokenizers {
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

}  // namespace

Vocabulary read_vocab_txt(const ModelFile& file) {
  std::vector<std::string_view> tokens = lines_of_file(file);
  for (std::string_view& token : tokens)
    token = token.substr(0, unicode::skip_whitespace_back(token, token.size(), 0));
  // Even a blank line takes an id.
  Vocabulary all;
  all.reserve(tokens.size());
  in_file(file, [&] {
    for (std::size_t id = 0; id < tokens.size(); ++id) all.add(tokens[id], id);
  });
  if (all.size() == tokens.size()) return all;
  // A repeated token has only the id of its last line.
  Vocabulary distinct;
  all.for_each([&](std::string_view token, TokenId id) {
    if (all.find(token) == id) distinct.add(token, id);
  });
  return distinct;
}

Vocabulary read_vocab_json(const ModelFile& file) {
  return in_file(file, [&file] {
    const JsonDocument document(file.content);
    const auto members = document.root().members_as_written();
    Vocabulary vocabulary;
    vocabulary.reserve(members.size());
    for (const auto& [token, id] : members) vocabulary.add(token, id.whole_number());
    return vocabulary;
  });
}

StringList read_merges_txt(const ModelFile& file) {
  StringList merges;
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
    merges.push_back(line.substr(0, space));
    merges.push_back(line.substr(space + 1));
  }
  return merges;
}

}  // namespace tokserve::tokenizers
