#include "tokenizers/formats/plan.hpp"

#include <algorithm>

#include "tokenizers/models/byte_bpe.hpp"
#include "tokenizers/models/spaced_bpe.hpp"
#include "tokenizers/models/unigram_lattice.hpp"
#include "tokenizers/pre_tokenizers/class_splitter.hpp"
#include "tokenizers/pre_tokenizers/rewriters.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve {
namespace {

using Role = Stage::Role;

// SentencePiece-style files respell spaces as their last normalizer, and have no words. As a
// stage, the respelling can wait until the cache has missed.
void defer_space_marker(EncodingParts& parts) {
  const auto marker = parts.normalizer.final_space_marker;
  const auto finds_nothing = [](const Stage& stage) { return stage.role == Role::kSplitAtSpaces; };
  if (!marker || *marker == ' ' || !std::ranges::all_of(parts.stages, finds_nothing) ||
      std::ranges::any_of(parts.added_tokens, &AddedToken::normalized)) {
    return;
  }
  parts.normalizer.steps.pop_back();
  parts.stages.clear();
  parts.stages.push_back({make_space_marker(*marker), Role::kSpaceMarker, *marker});
}

// How many stages it takes to split a text into words, if any do.
std::optional<std::size_t> stages_to_words(const std::vector<Stage>& stages) {
  char32_t before = 'a';
  char32_t after = ' ';
  for (std::size_t i = 0; i < stages.size(); ++i) {
    if (stages[i].code->seam(before, after) == Seam::kSplits) return i + 1;
  }
  return std::nullopt;
}

// The cache stands after the first stage that makes words; failing that, before the first that
// respells. A stage that looks at a piece's place in the text cannot be behind it.
std::size_t stages_before_cache(const std::vector<Stage>& stages) {
  const auto respells = [](const Stage& stage) {
    return stage.role == Role::kSpaceMarker || stage.role == Role::kByteSpeller;
  };
  std::size_t count = stages_to_words(stages).value_or(
      static_cast<std::size_t>(std::ranges::find_if(stages, respells) - stages.begin()));
  for (std::size_t i = count; i < stages.size(); ++i) {
    if (stages[i].role == Role::kPrefixAtStart) count = i + 1;
  }
  return count;
}

ModelPtr plan_bpe(BpeDefinition bpe, std::vector<Stage>& stages, Kernel kernel,
                  Pipeline& pipeline) {
  if (!stages.empty() && stages.back().role == Role::kByteSpeller && can_take_bytes(bpe)) {
    stages.pop_back();
    return make_byte_bpe(std::move(bpe), kernel);
  }
  const std::size_t word_stages = stages.size() - stages_before_cache(stages);
  const bool only_respells_spaces = word_stages == 1 && stages.back().role == Role::kSpaceMarker;
  if (!stages_to_words(stages) && (word_stages == 0 || only_respells_spaces)) {
    pipeline.bpe_cuts =
        BpeCuts::find(bpe, only_respells_spaces ? stages.back().marker : U' ', kernel);
  }
  const bool ends_with_marker = word_stages > 0 && stages.back().role == Role::kSpaceMarker;
  const char32_t marker = ends_with_marker ? stages.back().marker : U' ';
  if (!can_take_spaces(bpe, marker)) return make_bpe(std::move(bpe));
  if (ends_with_marker) stages.pop_back();
  return make_spaced_bpe(std::move(bpe), marker, kernel);
}

// Of a final Metaspace that splits, only the split stays a stage. Its prefix can wait for the
// model, since every piece but the first starts with a space or the marker anyway.
ModelPtr plan_unigram(UnigramDefinition unigram, std::vector<Stage>& stages, Kernel kernel) {
  if (!fits_lattice(unigram)) return make_unigram(std::move(unigram));
  const auto last_but_one_is = [&](Role role) {
    return stages.size() >= 2 && stages[stages.size() - 2].role == role;
  };
  if (!last_but_one_is(Role::kMetaspaceSplit) || !can_mark_words(unigram, stages.back().marker)) {
    return make_lattice_unigram(std::move(unigram), std::nullopt);
  }
  const char32_t marker = stages.back().marker;
  stages.pop_back();
  const bool adds_marker = last_but_one_is(Role::kPrefix);
  if (adds_marker) stages.erase(stages.end() - 2);
  if (last_but_one_is(Role::kWhitespaceSplit)) {
    stages.pop_back();
    stages.back() = {make_class_splitter(
        {.removed = unicode::whitespace(), .starts_piece = CodePointSet::of(marker)}, kernel)};
  }
  return make_lattice_unigram(std::move(unigram), WordMarking{marker, adds_marker});
}

}  // namespace

void plan_encoding(EncodingParts parts, const LoadOptions& options, Pipeline& pipeline) {
  if (options.tuned) defer_space_marker(parts);
  std::vector<Stage>& stages = parts.stages;
  if (auto* bpe = std::get_if<BpeDefinition>(&parts.model)) {
    pipeline.model = options.tuned ? plan_bpe(std::move(*bpe), stages, options.kernel, pipeline)
                                   : make_bpe(std::move(*bpe));
  } else if (auto* unigram = std::get_if<UnigramDefinition>(&parts.model)) {
    pipeline.model = options.tuned ? plan_unigram(std::move(*unigram), stages, options.kernel)
                                   : make_unigram(std::move(*unigram));
  } else {
    pipeline.model = std::get<ModelPtr>(std::move(parts.model));
  }

  pipeline.normalizers = std::move(parts.normalizer.steps);
  const std::size_t block_stages = options.tuned ? stages_before_cache(stages) : stages.size();
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const bool text_may_have_moved = i > 0 || !pipeline.normalizers.empty();
    if (stages[i].role == Role::kPrefixAtStart && text_may_have_moved)
      pipeline.looks_at_origins = true;
    (i < block_stages ? pipeline.block_stages : pipeline.word_stages)
        .push_back(std::move(stages[i].code));
  }
  pipeline.kernel = options.kernel;
  pipeline.walks_in_blocks = options.tuned;
  pipeline.added_tokens = std::make_unique<AddedTokens>(
      std::move(parts.added_tokens), *pipeline.model, pipeline.normalizers, options.kernel);
}

}  // namespace tokserve
