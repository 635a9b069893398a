#include "tokenizers/compile/components.hpp"

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "base/errors.hpp"
#include "base/utf8.hpp"
#include "tokenizers/normalizers/bert.hpp"
#include "tokenizers/normalizers/character_map.hpp"
#include "tokenizers/normalizers/edits.hpp"
#include "tokenizers/normalizers/llama_cpp_bert.hpp"
#include "tokenizers/normalizers/piece_normalizer.hpp"
#include "tokenizers/normalizers/precompiled.hpp"
#include "tokenizers/normalizers/unicode_form.hpp"

namespace tokserve::tokenizers {
namespace {

// Gives what make() gives, and names the place in any LoadError.
template <typename Make>
auto at_place(const std::string& place, Make make) {
  try {
    return make();
  } catch (const LoadError& error) {
    if (place.empty()) throw;
    throw LoadError(place + ": " + error.what());
  }
}

struct NormalizerCompiler {
  void operator()(UnicodeForm form) const { add(make_unicode_form(form, options.kernel)); }
  void operator()(spec::Lowercase /*step*/) const { add(make_lowercase(options.kernel)); }
  void operator()(spec::StripAccents /*step*/) const { add(make_strip_accents(options.kernel)); }
  void operator()(spec::Nmt /*step*/) const { add(make_nmt(options.kernel)); }
  void operator()(spec::ByteLevelNormalizer /*step*/) const { add(make_byte_level_normalizer()); }
  void operator()(spec::Strip step) const { add(make_strip(step.left, step.right)); }
  void operator()(const spec::Prepend& step) const { add(make_prepend(step.prefix)); }
  void operator()(const spec::Replace& step) const {
    add(make_replace(compile_pattern(step.pattern, options), step.content));
  }
  void operator()(const spec::Precompiled& step) const {
    add(make_precompiled(at_place(step.place, [&step] { return Charsmap(step.charsmap); }),
                         options.kernel, options.tuned));
  }
  void operator()(const spec::SentencePieceNormalizer& step) const {
    add(make_piece_normalizer(step, options.kernel, options.tuned));
  }
  void operator()(spec::LlamaCppBertNormalizer step) const {
    add(llama_cpp::make_bert_normalizer(step.lowercase, step.strip_accents, options.kernel));
  }
  void operator()(const spec::BertNormalizer& step) const {
    add_bert_normalizer({step.clean_text, step.handle_chinese_chars,
                         step.strip_accents.value_or(step.lowercase), step.lowercase},
                        options.kernel, options.tuned, compiled);
  }

  void add(NormalizerPtr normalizer) const { compiled.push_back(std::move(normalizer)); }

  const LoadOptions& options;
  Normalizers& compiled;
};

struct DecoderCompiler {
  Decoder operator()(spec::JoinWithSpaces /*step*/) const { return decoders::join_with_spaces(); }
  Decoder operator()(spec::ByteLevelDecoder /*step*/) const { return decoders::byte_level(); }
  Decoder operator()(spec::ByteFallback /*step*/) const { return decoders::byte_fallback(); }
  Decoder operator()(const LlamaCppDecoder& step) const { return decoders::llama_cpp(step); }
  Decoder operator()(spec::Fuse /*step*/) const { return decoders::fuse(); }
  Decoder operator()(const spec::BpeDecoder& step) const { return decoders::bpe(step.suffix); }
  Decoder operator()(const spec::WordPieceDecoder& step) const {
    return decoders::word_piece(step.prefix, step.cleanup);
  }
  Decoder operator()(const spec::Ctc& step) const {
    return decoders::ctc(step.pad_token, step.word_delimiter_token, step.cleanup);
  }
  Decoder operator()(const spec::StripDecoder& step) const {
    return decoders::strip(utf8::encode(step.content), step.start, step.stop);
  }
  Decoder operator()(const spec::Replace& step) const {
    const auto literal = step.pattern.is_regex ? std::nullopt : std::optional(step.pattern.text);
    return decoders::replace(compile_pattern(step.pattern, options), literal, step.content);
  }
  Decoder operator()(const spec::Metaspace& step) const {
    return decoders::metaspace(utf8::encode(step.replacement),
                               step.prepend_scheme != spec::PrependScheme::kNever);
  }
  Decoder operator()(const spec::SentencePieceDecoder& step) const {
    return decoders::pieces(step);
  }
  Decoder operator()(const spec::SentencePieceNormalizer& step) const {
    const auto steps = std::make_shared<Normalizers>(compile_normalizers({step}, options));
    return {[steps](const StringList& tokens, StringList& out) {
      TextBuffer text;
      TextBufferPair buffers;
      out.push_back(normalize(*steps, text.hold(tokens.joined()), {}, false, buffers).text.bytes);
    }};
  }

  const LoadOptions& options;
};

}  // namespace

PatternPtr compile_pattern(const spec::SearchPattern& pattern, const LoadOptions& options) {
  if (!pattern.is_regex) return make_literal_pattern(pattern.text, options.kernel);
  return at_place(pattern.place, [&] {
    return make_regex_pattern(pattern.text, options.kernel, options.tuned, pattern.syntax);
  });
}

Normalizers compile_normalizers(const std::vector<spec::Normalizer>& steps,
                                const LoadOptions& options) {
  Normalizers compiled;
  for (const spec::Normalizer& step : steps)
    std::visit(NormalizerCompiler{options, compiled}, step);
  return compiled;
}

PostProcessor compile_post_processor(const std::vector<PostProcessorStep>& steps) {
  return at_place("post_processor", [&steps] { return PostProcessor(steps); });
}

std::vector<Decoder> compile_decoders(const std::vector<spec::Decoder>& steps,
                                      const LoadOptions& options) {
  std::vector<Decoder> compiled;
  compiled.reserve(steps.size());
  for (const spec::Decoder& step : steps)
    compiled.push_back(std::visit(DecoderCompiler{options}, step));
  return compiled;
}

}  // namespace tokserve::tokenizers
