#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "base/messages.hpp"
#include "base/utf8.hpp"
#include "tokenizers/formats/gguf/models.hpp"
#include "tokenizers/models/merge_word.hpp"

namespace tokserve::tokenizers::gguf {
namespace {

// Of merges of the same pair, llama.cpp keeps the first. They have the same result, and a token is
// the result of only a few, so those are chained and searched.
void drop_repeats(std::vector<Merge>& merges, TokenId id_limit) {
  constexpr std::uint32_t kNone = UINT32_MAX;
  std::vector<std::uint32_t> last_of_result(id_limit, kNone);
  std::vector<std::uint32_t> earlier;  // For each merge that is kept.
  for (std::size_t i = 0; i < merges.size(); ++i) {
    const Merge merge = merges[i];
    std::uint32_t same = last_of_result[merge.result];
    while (same != kNone && merges[same].left != merge.left) same = earlier[same];
    if (same != kNone) continue;
    const auto place = static_cast<std::uint32_t>(earlier.size());
    merges[place] = merge;
    earlier.push_back(std::exchange(last_of_result[merge.result], place));
  }
  merges.resize(earlier.size());
}

std::vector<Merge> read_merges(const Metadata& metadata, const Vocabulary& vocabulary) {
  const auto lines = metadata.strings("tokenizer.ggml.merges");
  if (!lines) throw LoadError("it has no tokenizer.ggml.merges");
  std::vector<Merge> merges;
  merges.reserve(lines->size());
  std::string joined;
  for (std::size_t i = 0; i < lines->size(); ++i) {
    const std::string_view line = (*lines)[i].substr(0, (*lines)[i].find('\0'));
    const std::size_t space = line.find(' ', 1);
    if (space == std::string_view::npos) continue;
    const std::string_view left = line.substr(0, space);
    const std::string_view right = line.substr(space + 1);
    const auto left_id = vocabulary.find(left);
    const auto right_id = vocabulary.find(right);
    const auto result = vocabulary.find(joined.assign(left).append(right));
    if (left_id && right_id && result) {
      merges.push_back({*left_id, *right_id, *result});
      continue;
    }
    // llama.cpp merges strings, be they tokens or not. So this one matters, unless it needs a part
    // that nothing can make.
    const auto is_character = [](std::string_view part) {
      return !part.empty() && part.size() == utf8::size_from_lead(part[0]);
    };
    if ((left_id || is_character(left)) && (right_id || is_character(right))) {
      throw LoadError("tokenizer.ggml.merges[" + std::to_string(i) + "]: " + in_quotes(line) +
                      " needs a token that is not in the vocabulary");
    }
  }
  drop_repeats(merges, vocabulary.id_limit());
  return merges;
}

// For Gemma, llama.cpp looks a run of newlines up before it merges. We only merge.
void check_newlines_merge_whole(const BpeDefinition& bpe) {
  const auto is_newlines = [&bpe](TokenId id) {
    return bpe.vocabulary.token(id)->find_first_not_of('\n') == std::string_view::npos;
  };
  std::vector<Merge> merges;
  for (const Merge& merge : bpe.merges) {
    if (is_newlines(merge.result)) merges.push_back(merge);
  }
  const PairRanks ranks(merges);
  const TokenId newline = bpe.vocabulary.find("\n").value_or(kNoToken);
  ModelScratch scratch;
  Buffer<WordToken> run;
  bpe.vocabulary.for_each([&](std::string_view token, TokenId id) {
    if (!is_newlines(id)) return;
    run.clear();
    for (std::size_t i = 0; i < token.size(); ++i) run.push_back({newline, Span::of(i, i + 1)});
    merge_word(ranks, run, scratch);
    if (run.size() > 1) {
      throw LoadError("its token of " + std::to_string(token.size()) +
                      " newlines is not made by its merges, which is not supported");
    }
  });
}

bool joins_newlines_to_text(const BpeDefinition& bpe) {
  return std::ranges::any_of(bpe.merges, [&bpe](const Merge& merge) {
    const std::string_view made = *bpe.vocabulary.token(merge.result);
    return made.find('\n') != std::string_view::npos &&
           made.find_first_not_of('\n') != std::string_view::npos;
  });
}

}  // namespace

TokenizerSpec read_bpe(const Metadata& metadata, const Settings& settings, TokenList tokens) {
  const PreTokenizerType& pre = settings.pre_tokenizer;
  BpeDefinition bpe;
  bpe.merges = read_merges(metadata, tokens.vocabulary);
  bpe.vocabulary = std::move(tokens.vocabulary);
  bpe.ignore_merges = pre.has(PreTokenizerType::kIgnoresMerges);
  bpe.byte_fallback = pre.has(PreTokenizerType::kMarksSpaces);
  bpe.drops_after_merging = true;
  if (bpe.byte_fallback && !falls_back_for_all(bpe))
    throw LoadError("it lacks some of the tokens <0x00> to <0xFF>");
  if (pre.has(PreTokenizerType::kIsGemma)) check_newlines_merge_whole(bpe);

  spec::Components components;
  std::vector<spec::PreTokenizer>& steps = components.pre_tokenizers.steps;
  steps.assign(pre.splits.begin(), pre.splits.end());
  if (pre.has(PreTokenizerType::kMarksSpaces)) {
    // These split only at newlines, which the model's tokenizer.json leaves to its merges.
    if (!joins_newlines_to_text(bpe)) steps.clear();
    steps.emplace_back(spec::Metaspace{U'▁', spec::PrependScheme::kNever, /*split=*/false});
  } else {
    steps.emplace_back(spec::ByteLevel{.use_regex = false});
  }
  return {std::move(bpe), std::move(components)};
}

}  // namespace tokserve::tokenizers::gguf
