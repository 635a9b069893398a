#include "tokenizers/compile/stages.hpp"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "tokenizers/compile/components.hpp"
#include "tokenizers/normalizers/llama_cpp_bert.hpp"
#include "tokenizers/pre_tokenizers/class_splitter.hpp"
#include "tokenizers/pre_tokenizers/llama_cpp_regexes.hpp"
#include "tokenizers/pre_tokenizers/rewriters.hpp"
#include "tokenizers/pre_tokenizers/split.hpp"
#include "tokenizers/pre_tokenizers/word_splitter.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::tokenizers {
namespace {

// Appends the stages of each pre-tokenizer that it is called with.
class StageCompiler {
 public:
  StageCompiler(bool stands_alone, const LoadOptions& options, std::vector<Stage>& stages)
      : stands_alone_(stands_alone), options_(options), stages_(stages) {}

  void operator()(spec::ByteLevel step) {
    if (step.add_prefix_space || stands_alone_) {
      const Where where = step.add_prefix_space ? Where::kEveryPiece : Where::kNowhere;
      add(make_prefix_space({where, ' ', stands_alone_}), Role::kPrefix);
    }
    if (step.use_regex)
      (*this)(spec::Split{{std::string(known_regexes().front().source), /*is_regex=*/true}});
    add(make_byte_speller(), Role::kByteSpeller);
  }

  void operator()(spec::Metaspace step) {
    const char32_t marker = step.replacement;
    if (step.prepend_scheme == spec::PrependScheme::kAlways) {
      add(make_prefix_space({Where::kEveryPiece, marker}), Role::kPrefix);
    } else if (step.prepend_scheme == spec::PrependScheme::kFirst) {
      add(make_prefix_space({Where::kStartOfText, marker}), Role::kPrefixAtStart);
    }
    if (step.split) {
      add(split_at(CodePointSet::of(std::u32string{' ', marker}), SplitBehavior::kMergedWithNext),
          Role::kMetaspaceSplit);
    }
    stages_.push_back({make_space_marker(marker), Role::kSpaceMarker, marker});
  }

  void operator()(const spec::Split& step) {
    PreTokenizerPtr split;
    if (options_.tuned && step.pattern.is_regex) {
      split = make_word_splitter(step.pattern.text, step.behavior, step.invert, options_.kernel,
                                 step.pattern.syntax);
    }
    if (!split)
      split = make_split(compile_pattern(step.pattern, options_), step.behavior, step.invert);
    const bool at_spaces = !step.invert && step.pattern.is_one_space();
    add(std::move(split), at_spaces ? Role::kSplitAtSpaces : Role::kSplit);
  }

  void operator()(spec::BertPreTokenizer /*step*/) {
    const CodePointSet marks = unicode::punctuation();
    add(make_class_splitter(
        {.removed = unicode::whitespace(), .starts_piece = marks, .ends_piece = marks},
        options_.kernel));
  }
  void operator()(spec::LlamaCppBertPreTokenizer /*step*/) {
    const CodePointSet lone = llama_cpp::lone_characters();
    add(make_class_splitter(
        {.removed = unicode::whitespace(), .starts_piece = lone, .ends_piece = lone},
        options_.kernel));
  }
  void operator()(spec::Whitespace /*step*/) {
    add(make_class_splitter(
        {.removed = unicode::whitespace(), .kept_apart = unicode::word_characters()},
        options_.kernel));
  }
  void operator()(spec::WhitespaceSplit /*step*/) {
    add(split_at(unicode::whitespace(), SplitBehavior::kRemoved), Role::kWhitespaceSplit);
  }
  void operator()(spec::CharDelimiterSplit step) {
    add(split_at(CodePointSet::of(step.delimiter), SplitBehavior::kRemoved));
  }
  void operator()(spec::Punctuation step) { add(split_at(unicode::punctuation(), step.behavior)); }
  void operator()(spec::Digits step) {
    using enum SplitBehavior;
    add(split_at(unicode::numeric(), step.individual_digits ? kIsolated : kContiguous));
  }
  void operator()(spec::UnicodeScripts /*step*/) { add(make_unicode_scripts()); }
  void operator()(spec::FixedLength step) { add(make_fixed_length(step.length)); }
  void operator()(spec::CollapseWhitespace step) {
    add(make_whitespace_collapser(step.marker, step.keeps_start_of_text),
        step.keeps_start_of_text ? Role::kPrefixAtStart : Role::kSplit);
  }

 private:
  using Role = Stage::Role;
  using Where = PrefixOptions::Where;

  void add(PreTokenizerPtr code, Role role = Role::kSplit) {
    stages_.push_back({std::move(code), role});
  }

  // Each of the characters is a delimiter.
  [[nodiscard]] PreTokenizerPtr split_at(const CodePointSet& characters,
                                         SplitBehavior behavior) const {
    if (!options_.tuned)
      return make_split(make_run_pattern({characters}, options_.kernel), behavior, false);
    using enum SplitBehavior;
    CharacterClasses classes;
    if (behavior == kRemoved) classes.removed = characters;
    if (behavior == kContiguous) classes.kept_apart = characters;
    if (behavior == kIsolated || behavior == kMergedWithNext) classes.starts_piece = characters;
    if (behavior == kIsolated || behavior == kMergedWithPrevious) classes.ends_piece = characters;
    return make_class_splitter(classes, options_.kernel);
  }

  bool stands_alone_;
  const LoadOptions& options_;
  std::vector<Stage>& stages_;
};

bool starts_with_chain(std::span<const spec::PreTokenizer> steps, const auto& chain) {
  const auto isolates = [](const spec::PreTokenizer& step, std::string_view regex) {
    const auto* split = std::get_if<spec::Split>(&step);
    return split != nullptr && split->behavior == SplitBehavior::kIsolated && !split->invert &&
           split->pattern.is_regex && split->pattern.text == regex;
  };
  return steps.size() >= chain.size() &&
         std::equal(steps.begin(), steps.begin() + std::ssize(chain), chain.begin(), isolates);
}

// Null if the steps start with none.
const llama_cpp::KnownSplit* llama_cpp_split_at(std::span<const spec::PreTokenizer> steps) {
  for (const llama_cpp::KnownSplit& known : llama_cpp::known_splits()) {
    if (starts_with_chain(steps, known.regexes)) return &known;
  }
  return nullptr;
}

}  // namespace

std::vector<Stage> compile_stages(const spec::Steps<spec::PreTokenizer>& pre_tokenizers,
                                  const LoadOptions& options) {
  std::vector<Stage> stages;
  StageCompiler compiler(pre_tokenizers.is_single(), options, stages);
  for (std::span rest(pre_tokenizers.steps); !rest.empty();) {
    if (options.tuned && starts_with_chain(rest, known_chain())) {
      stages.push_back({make_chain_splitter(options.kernel)});
      rest = rest.subspan(known_chain().size());
    } else if (const auto* known = options.tuned ? llama_cpp_split_at(rest) : nullptr) {
      stages.push_back({make_word_splitter(known->grammar, options.kernel)});
      rest = rest.subspan(known->regexes.size());
    } else {
      std::visit(compiler, rest.front());
      rest = rest.subspan(1);
    }
  }
  return stages;
}

}  // namespace tokserve::tokenizers
