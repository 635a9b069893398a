#include "tokenizers/compile/plan.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "base/utf8.hpp"
#include "tokenizers/compile/components.hpp"
#include "tokenizers/models/byte_bpe.hpp"
#include "tokenizers/models/lattice_piece_unigram.hpp"
#include "tokenizers/models/piece_bpe.hpp"
#include "tokenizers/models/spaced_bpe.hpp"
#include "tokenizers/models/spaced_piece_bpe.hpp"
#include "tokenizers/models/unigram_lattice.hpp"
#include "tokenizers/models/word_models.hpp"
#include "tokenizers/pre_tokenizers/class_splitter.hpp"
#include "tokenizers/pre_tokenizers/rewriters.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::tokenizers {
namespace {

using Role = Stage::Role;
using Absorbs = PlannedModel::Absorbs;

// The character that the last normalizer spells spaces as, if that is all that it does.
std::optional<char32_t> final_space_marker(const std::vector<spec::Normalizer>& steps) {
  const auto* last = steps.empty() ? nullptr : std::get_if<spec::Replace>(&steps.back());
  if (last == nullptr || !last->pattern.is_one_space() || utf8::count(last->content) != 1)
    return std::nullopt;
  return utf8::at(last->content, 0).code;
}

// SentencePiece-style models respell spaces as their last normalizer, and have no words. As a
// stage, the respelling can wait until the cache has missed.
void defer_space_marker(const spec::Components& components, TextStages& text) {
  const auto marker = final_space_marker(components.normalizers.steps);
  const auto finds_nothing = [](const Stage& stage) { return stage.role == Role::kSplitAtSpaces; };
  if (!marker || *marker == ' ' || !std::ranges::all_of(text.stages, finds_nothing) ||
      std::ranges::any_of(components.added_tokens, &AddedToken::normalized)) {
    return;
  }
  text.normalizers.pop_back();
  text.stages.clear();
  text.stages.push_back({make_space_marker(*marker), Role::kSpaceMarker, *marker});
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

// For a text that has no words, unless a stage behind the cache would see the cuts.
template <typename Definition>
std::optional<BpeCuts> plan_cuts(const Definition& bpe, const std::vector<Stage>& stages,
                                 Kernel kernel) {
  const std::size_t word_stages = stages.size() - stages_before_cache(stages);
  const bool only_respells_spaces = word_stages == 1 && stages.back().role == Role::kSpaceMarker;
  if (stages_to_words(stages) || (word_stages > 0 && !only_respells_spaces)) return std::nullopt;
  return BpeCuts::find(bpe, only_respells_spaces ? stages.back().marker : U' ', kernel);
}

// That of a last stage behind the cache, which a model could apply itself.
std::optional<char32_t> marker_behind_cache(const std::vector<Stage>& stages) {
  if (stages.size() == stages_before_cache(stages) || stages.back().role != Role::kSpaceMarker)
    return std::nullopt;
  return stages.back().marker;
}

PlannedModel plan_bpe(BpeDefinition bpe, const std::vector<Stage>& stages, Kernel kernel) {
  if (!stages.empty() && stages.back().role == Role::kByteSpeller && can_take_bytes(bpe)) {
    return {make_byte_bpe(std::move(bpe), kernel), Absorbs::kLastStage};
  }
  std::optional<BpeCuts> cuts = plan_cuts(bpe, stages, kernel);
  const std::optional<char32_t> marker = marker_behind_cache(stages);
  if (!can_take_spaces(bpe, marker.value_or(U' ')))
    return {make_bpe(std::move(bpe)), Absorbs::kNothing, std::move(cuts)};
  return {make_spaced_bpe(std::move(bpe), marker.value_or(U' '), kernel),
          marker ? Absorbs::kLastStage : Absorbs::kNothing, std::move(cuts)};
}

PlannedModel plan_piece_bpe(const PieceDefinition& bpe, const std::vector<Stage>& stages,
                            Kernel kernel) {
  std::optional<BpeCuts> cuts = plan_cuts(bpe, stages, kernel);
  const std::optional<char32_t> marker = marker_behind_cache(stages);
  if (!can_take_spaces(bpe, marker.value_or(U' ')))
    return {std::make_unique<PieceBpe>(bpe), Absorbs::kNothing, std::move(cuts)};
  return {make_spaced_piece_bpe(bpe, marker.value_or(U' '), kernel),
          marker ? Absorbs::kLastStage : Absorbs::kNothing, std::move(cuts)};
}

// The last stage is 1 from the end.
bool has_role(const std::vector<Stage>& stages, std::size_t from_end, Role role) {
  return stages.size() >= from_end && stages[stages.size() - from_end].role == role;
}

// Of a final Metaspace that splits, only the split stays a stage. Its prefix can wait for the
// model, since every piece but the first starts with a space or the marker anyway.
PlannedModel plan_unigram(UnigramDefinition unigram, const std::vector<Stage>& stages) {
  if (!fits_lattice(unigram)) return {make_unigram(std::move(unigram))};
  if (!has_role(stages, 2, Role::kMetaspaceSplit) ||
      !can_mark_words(unigram, stages.back().marker)) {
    return {make_lattice_unigram(std::move(unigram), std::nullopt)};
  }
  const WordMarking marking{stages.back().marker, has_role(stages, 3, Role::kPrefix)};
  return {make_lattice_unigram(std::move(unigram), marking), Absorbs::kMetaspace};
}

// As WordParts needs it.
bool has_marker_only_at_starts(const PieceDefinition& unigram, char32_t code) {
  const std::string marker = utf8::encode(code);
  bool is_so = true;
  unigram.pieces.for_each([&](std::string_view piece, TokenId id) {
    const bool stands_in = unigram.types[id] == PieceType::kUnknown;
    if (stands_in || unigram.is_text(id))
      is_so = is_so && piece.find(marker, stands_in ? 0 : 1) == std::string_view::npos;
  });
  return is_so;
}

PlannedModel plan_piece_unigram(const PieceDefinition& unigram, const std::vector<Stage>& stages,
                                Kernel kernel) {
  if (!fits_lattice(unigram)) return {make_piece_unigram(unigram)};
  if (!has_role(stages, 2, Role::kMetaspaceSplit) || !unigram.knows(stages.back().marker))
    return {make_lattice_piece_unigram(unigram, std::nullopt)};
  const WordMarking marking{stages.back().marker, has_role(stages, 3, Role::kPrefix)};
  std::optional<BpeCuts> cuts;
  if (stages.size() == 2 && has_marker_only_at_starts(unigram, marking.marker))
    cuts = BpeCuts::find(unigram, marking.marker, kernel);
  return {make_lattice_piece_unigram(unigram, marking), Absorbs::kMetaspace, std::move(cuts)};
}

PlannedModel plan_pieces(const PieceDefinition& pieces, const std::vector<Stage>& stages,
                         const LoadOptions& options) {
  if (pieces.algorithm == PieceDefinition::Algorithm::kBpe) {
    return options.tuned ? plan_piece_bpe(pieces, stages, options.kernel)
                         : PlannedModel{std::make_unique<PieceBpe>(pieces)};
  }
  return options.tuned ? plan_piece_unigram(pieces, stages, options.kernel)
                       : PlannedModel{make_piece_unigram(pieces)};
}

void keep_only_split_of_metaspace(std::vector<Stage>& stages, Kernel kernel) {
  const char32_t marker = stages.back().marker;
  stages.pop_back();
  if (has_role(stages, 2, Role::kPrefix)) stages.erase(stages.end() - 2);
  if (has_role(stages, 2, Role::kWhitespaceSplit)) {
    stages.pop_back();
    stages.back() = {make_class_splitter(
        {.removed = unicode::whitespace(), .starts_piece = CodePointSet::of(marker)}, kernel)};
  }
}

}  // namespace

TextStages plan_stages(const spec::Components& components, const LoadOptions& options) {
  TextStages text;
  text.normalizers = compile_normalizers(components.normalizers.steps, options);
  text.stages = compile_stages(components.pre_tokenizers, options);
  if (options.tuned) defer_space_marker(components, text);
  return text;
}

PlannedModel plan_model(spec::Model model, const std::vector<Stage>& stages,
                        const LoadOptions& options) {
  if (auto* bpe = std::get_if<BpeDefinition>(&model)) {
    return options.tuned ? plan_bpe(std::move(*bpe), stages, options.kernel)
                         : PlannedModel{make_bpe(std::move(*bpe))};
  }
  if (auto* unigram = std::get_if<UnigramDefinition>(&model)) {
    return options.tuned ? plan_unigram(std::move(*unigram), stages)
                         : PlannedModel{make_unigram(std::move(*unigram))};
  }
  if (const auto* scored = std::get_if<PieceDefinition>(&model))
    return plan_pieces(*scored, stages, options);
  if (auto* words = std::get_if<spec::WordLevel>(&model))
    return {make_word_level(std::move(words->vocabulary), words->unknown)};
  auto& pieces = std::get<spec::WordPiece>(model);
  return {make_word_piece(std::move(pieces.vocabulary), pieces.unknown, pieces.starting_prefix,
                          pieces.continuing_prefix, pieces.max_word_characters)};
}

void plan_encoding(TextStages text, PlannedModel model, const LoadOptions& options,
                   Pipeline& pipeline) {
  std::vector<Stage>& stages = text.stages;
  if (model.absorbs == Absorbs::kMetaspace && model.cuts) {
    pipeline.word_parts.emplace(*std::exchange(model.cuts, std::nullopt), model.model->vocabulary(),
                                utf8::encode(stages.back().marker));
  }
  if (model.absorbs == Absorbs::kLastStage) stages.pop_back();
  if (model.absorbs == Absorbs::kMetaspace) keep_only_split_of_metaspace(stages, options.kernel);
  pipeline.model = std::move(model.model);
  pipeline.running_score = pipeline.model->running_score();
  pipeline.bpe_cuts = std::move(model.cuts);

  pipeline.normalizers = std::move(text.normalizers);
  const bool has_word_stages = options.tuned && pipeline.running_score == nullptr;
  const std::size_t block_stages = has_word_stages ? stages_before_cache(stages) : stages.size();
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const bool text_may_have_moved = i > 0 || !pipeline.normalizers.empty();
    if (stages[i].role == Role::kPrefixAtStart && text_may_have_moved)
      pipeline.looks_at_origins = true;
    (i < block_stages ? pipeline.block_stages : pipeline.word_stages)
        .push_back(std::move(stages[i].code));
  }
  pipeline.kernel = options.kernel;
  pipeline.walks_in_blocks = options.tuned;
}

}  // namespace tokserve::tokenizers
