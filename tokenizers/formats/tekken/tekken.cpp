#include "tokenizers/formats/tekken/tekken.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/messages.hpp"
#include "tokenizers/formats/base64.hpp"
#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/json_document.hpp"
#include "tokenizers/formats/tiktoken/rank_encoding.hpp"

namespace tokserve::tokenizers {
namespace {

// Those that the file does not list are made up, so the count must be modest. Mistral's is 1,000.
constexpr std::uint64_t kMostTekkenSpecials = 65'536;

// Files up to v7 need not list theirs.
constexpr std::array<std::string_view, 20> kEarlyTekkenSpecials = {"<unk>",
                                                                   "<s>",
                                                                   "</s>",
                                                                   "[INST]",
                                                                   "[/INST]",
                                                                   "[AVAILABLE_TOOLS]",
                                                                   "[/AVAILABLE_TOOLS]",
                                                                   "[TOOL_RESULTS]",
                                                                   "[/TOOL_RESULTS]",
                                                                   "[TOOL_CALLS]",
                                                                   "[IMG]",
                                                                   "<pad>",
                                                                   "[IMG_BREAK]",
                                                                   "[IMG_END]",
                                                                   "[PREFIX]",
                                                                   "[MIDDLE]",
                                                                   "[SUFFIX]",
                                                                   "[SYSTEM_PROMPT]",
                                                                   "[/SYSTEM_PROMPT]",
                                                                   "[TOOL_CONTENT]"};

void expect_tekken_rank(const JsonNode& entry, std::size_t place) {
  if (entry["rank"].whole_number() != place)
    entry["rank"].fail("must be " + std::to_string(place) + ", its place in the list");
}

std::vector<std::string> listed_tekken_specials(const JsonNode& root) {
  const int version = root["config"]["version"].one_of<int>(
      {{"v1", 1}, {"v2", 2}, {"v3", 3}, {"v7", 7}, {"v11", 11}, {"v13", 13}, {"v15", 15}});
  const JsonNode list = root["special_tokens"];
  if (!list && version <= 7) return {kEarlyTekkenSpecials.begin(), kEarlyTekkenSpecials.end()};
  std::vector<std::string> listed;
  for (const JsonNode& entry : list.elements()) {
    expect_tekken_rank(entry, listed.size());
    listed.push_back(entry["token_str"].string());
  }
  return listed;
}

SpecialTokenIds read_tekken_specials(const JsonNode& root) {
  const std::vector<std::string> listed = listed_tekken_specials(root);
  const JsonNode count = root["config"]["default_num_special_tokens"];
  if (count.whole_number() < listed.size() || count.whole_number() > kMostTekkenSpecials) {
    count.fail("must be at least the " + std::to_string(listed.size()) +
               " that have names, and at most " + std::to_string(kMostTekkenSpecials));
  }
  SpecialTokenIds tokens;
  std::set<std::string> seen;
  for (TokenId id = 0; id < count.whole_number(); ++id) {
    const std::string name =
        id < listed.size() ? listed[id] : "<SPECIAL_" + std::to_string(id) + ">";
    if (!seen.insert(name).second) root["special_tokens"].fail(in_quotes(name) + " is there twice");
    tokens.emplace_back(name, id);
  }
  return tokens;
}

// The file may list more tokens than the model has.
RankedTokens used_tekken_tokens(const StringList& listed, const JsonNode& size,
                                std::size_t specials) {
  const std::size_t most = std::min<std::size_t>(specials + listed.size(), kIdLimit);
  if (size.whole_number() < specials || size.whole_number() > most) {
    size.fail("must be from " + std::to_string(specials) + " to " + std::to_string(most) +
              ", for the tokens that the file has");
  }
  RankedTokens tokens;
  for (std::size_t id = specials; id < size.whole_number(); ++id)
    tokens.add(listed[id - specials], static_cast<TokenId>(id));
  return tokens;
}

}  // namespace

// It goes by the first key, since tokenizers writes none of these.
bool is_tekken(const ModelFiles& files) {
  constexpr std::array<std::string_view, 8> kKeys = {
      "config", "vocab",      "special_tokens", "type",
      "image",  "multimodal", "audio",          "model_settings_builder"};
  constexpr std::size_t kStartBytes = 4096;
  std::string start(without_bom(files.tokenizer.content).substr(0, kStartBytes));
  std::erase_if(start, [](char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; });
  if (!start.starts_with("{\"")) return false;
  const std::string_view rest = std::string_view(start).substr(2);
  if (rest.find("\"added_tokens\":") != std::string_view::npos) return false;
  return std::ranges::count(kKeys, rest.substr(0, rest.find('"'))) > 0 ||
         rest.find("\"default_num_special_tokens\":") != std::string_view::npos;
}

TokenizerSpec read_tekken(const ModelFiles& files) {
  return in_file(files.tokenizer, [&files] {
    StringList listed;
    std::string bytes;
    const JsonDocument document(files.tokenizer.content,
                                {"vocab", [&](const JsonNode& entry) {
                                   expect_tekken_rank(entry, listed.size());
                                   const JsonNode token = entry["token_bytes"];
                                   if (!decode_base64(token.string(), bytes))
                                     token.fail("must be in base64");
                                   listed.push_back(bytes);
                                 }});
    const JsonNode root = document.root();
    if (listed.size() == 0) root["vocab"].fail("must be a list of tokens, as in a tekken.json");
    const JsonNode pattern = root["config"]["pattern"];
    RankEncoding encoding;
    encoding.pattern = pattern.string();
    encoding.special_tokens = read_tekken_specials(root);
    encoding.named_tokens = {{"bos_token", "<s>"},
                             {"eos_token", "</s>"},
                             {"unk_token", "<unk>"},
                             {"pad_token", "<pad>"}};
    const RankedTokens tokens = used_tekken_tokens(listed, root["config"]["default_vocab_size"],
                                                   encoding.special_tokens.size());
    return spec_of_ranks(tokens, encoding, pattern.path());
  });
}

}  // namespace tokserve::tokenizers
