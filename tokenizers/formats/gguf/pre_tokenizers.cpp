// The regexes find what llama.cpp's code does, which is not always what the model's own
// tokenizer.json does. scripts/make_gguf_files.py asks llama.cpp about each of them.
#include "tokenizers/formats/gguf/pre_tokenizers.hpp"

#include <array>
#include <cstddef>
#include <string>

#include "base/errors.hpp"
#include "base/messages.hpp"
#include "tokenizers/pre_tokenizers/llama_cpp_regexes.hpp"

namespace tokserve::tokenizers::gguf {
namespace {

using llama_cpp::kDeepSeek3Words;
using llama_cpp::kGpt2Words;
using llama_cpp::kGpt4oWords;
using llama_cpp::kKanji;
using llama_cpp::kLlama3Words;
using llama_cpp::kQwen2Words;
using llama_cpp::kQwen35Words;
using llama_cpp::kTekkenWords;
using llama_cpp::kThreeDigits;
using enum PreTokenizerType::Trait;

constexpr std::string_view kDigit = R"(\p{N})";
constexpr std::string_view kNumber = R"(\p{N}+)";
constexpr std::string_view kNewlines = R"(\n+)";
constexpr std::string_view kLineBreak = R"([\r\n])";
// The first group of a number stays with the text before it.
constexpr std::string_view kThousands =
    R"((?<!\p{N})\p{N}{1,3}(?=(?:\p{N}{3})*+(?!\p{N}))|\p{N}{3})";
constexpr std::string_view kBloomWords = R"( ?[^(\s|.,!?…。，、।۔،)]+)";
// Where llama.cpp searches for a range of characters, no whitespace is within it.
constexpr std::string_view kDeepSeekScripts = R"([\x{800}-\x{9FA5}\x{AC00}-\x{D7FF}&&\S]+)";
constexpr std::string_view kDeepSeekLetters =
    R"(\s?[A-Za-z\x{B5}\x{C0}-\x{D6}\x{D8}-\x{F6}\x{F8}-\x{1BA}\x{1BC}-\x{1BF}\x{1C4}-\x{293})"
    R"(\x{295}-\x{2AF}\x{370}-\x{373}\x{376}\x{377}\x{37B}-\x{37D}\x{37F}\x{386}\x{388}-\x{38A})"
    R"(\x{38C}\x{38E}-\x{3A1}\x{3A3}-\x{3F5}\x{3F7}-\x{481}\x{48A}-\x{52F}\x{531}-\x{556})"
    R"(\x{10A0}-\x{10C5}\x{13A0}-\x{13F5}\x{13F8}-\x{13FD}\x{1C90}-\x{1CBA}\x{1CBD}-\x{1CBF})"
    R"(\x{1D00}-\x{1D2B}\x{1D6B}-\x{1D77}\x{1D79}-\x{1D9A}\x{1E00}-\x{1F15}\x{1F18}-\x{1F1D})"
    R"(\x{1F20}-\x{1F45}\x{1F48}-\x{1F4D}\x{1F50}-\x{1F57}\x{1F59}\x{1F5B}\x{1F5D})"
    R"(\x{1F5F}-\x{1F7D}\x{1F80}-\x{1FB4}\x{1FB6}-\x{1FBC}\x{1FBE}\x{1FC2}-\x{1FC4})"
    R"(\x{1FC6}-\x{1FCC}\x{1FD0}-\x{1FD3}\x{1FD6}-\x{1FDB}\x{1FE0}-\x{1FEC}\x{1FF2}-\x{1FF4})"
    R"(\x{1FF6}-\x{1FFC}\x{2102}\x{2107}\x{210A}-\x{2113}\x{2115}\x{2119}-\x{211D}\x{2124})"
    R"(\x{2126}\x{2128}\x{212A}-\x{212D}\x{212F}-\x{2134}\x{2139}\x{213C}-\x{213F})"
    R"(\x{2145}-\x{2149}\x{214E}\x{2183}\x{2184}\x{2C00}-\x{2C7B}\x{2C7E}-\x{2CE4})"
    R"(\x{2CEB}-\x{2CEE}\x{2CF2}\x{2CF3}\x{A640}-\x{A66D}\x{A680}-\x{A69B}\x{A722}-\x{A76F})"
    R"(\x{A771}-\x{A787}\x{A78B}-\x{A78E}\x{AB70}-\x{ABBF}\x{FB00}-\x{FB06}\x{FB13}-\x{FB17})"
    R"(\x{FF21}-\x{FF3A}\x{FF41}-\x{FF5A}\x{10400}-\x{1044F}\x{104B0}-\x{104D3})"
    R"(\x{104D8}-\x{104FB}\x{10C80}-\x{10CB2}\x{10CC0}-\x{10CF2}\x{118A0}-\x{118DF})"
    R"(\x{1E900}-\x{1E943}]+)";
constexpr std::string_view kDeepSeekPunctuation =
    R"(\s?[!-/:-~\x{FF01}-\x{FF0F}\x{FF1A}-\x{FF5E}\x{2018}-\x{201F}\x{3001}\x{3002}]+)";
constexpr std::string_view kAfmoeScripts =
    R"([\x{E40}-\x{EFF}\x{1000}-\x{109F}\x{1100}-\x{11FF}\x{1780}-\x{17FF}\x{2F00}-\x{2FDF})"
    R"(\x{3040}-\x{30FF}\x{3400}-\x{4DBF}\x{4E00}-\x{D7FF}\x{E000}-\x{FAFF}\x{FF65}-\x{FF9F}]+)";
constexpr std::string_view kYoutuScripts =
    R"([\x{AC00}-\x{D7A3}\x{3131}-\x{318E}]+|[！…“”‘’—：；，\x{3001}-\x{303F}\x{FE30}-\x{FE4F}]+)"
    R"(|[\x{3105}-\x{312F}]+|[\x{4E00}-\x{9FA5}\x{3040}-\x{30FF}]+)";

// Parts of the rarer regexes, which split_by() puts in place of these signs.
struct Part {
  std::string_view sign;
  std::string_view regex;
};
constexpr std::array kParts = {
    Part{"<contraction>", "(?:'(?:[sStTmMdD]|[rRvV][eE]|[lL][lL]))"},
    Part{"<prefix>", R"([^\r\n\p{L}\p{N}]?)"},
    Part{"<symbols>", R"( ?[^\s\p{L}\p{N}]+)"},
    Part{"<spaces>", R"(\s*[\r\n]+|\s+(?!\S)|\s+)"},
    Part{"<han>", R"([\x{3400}-\x{4DBF}\x{4E00}-\x{9FFF}\x{F900}-\x{FAFF}\x{20000}-\x{2A6DF})"
                  R"(\x{2A700}-\x{2EBEF}\x{2F800}-\x{2FA1F}])"},
};

struct Row {
  std::string_view names;  // With a space between them.
  std::array<std::string_view, 6> regexes;
  unsigned traits = 0;
};

constexpr std::array kRows = {
    Row{"default", {R"([\p{P}$+<=>^~|]+)", kGpt2Words, kNumber, "[0-9]{3}"}, kCleansSpaces},
    Row{"falcon", {R"([\p{P}$+<=>^~|`]+)", kGpt2Words, "[0-9]{3}"}, kCleansSpaces},

    Row{"gpt-2 phi-2 jina-es jina-de gigachat jina-v2-es jina-v2-de a.x-4.0 mellum modern-bert mpt "
        "olmo jais",
        {kGpt2Words},
        kCleansSpaces},
    Row{"jina-v1-en jina-v2-code roberta-bpe", {kGpt2Words}, kCleansSpaces | kAddsSep},
    Row{"exaone4 trillion granite-docling", {kGpt2Words}},
    Row{"starcoder refact codeshell exaone minerva-7b", {kDigit, kGpt2Words}, kCleansSpaces},
    Row{"command-r smollm mellum2", {kDigit, kGpt2Words}},
    Row{"chameleon",
        {"<sentinel:[0-9]+>", "IMGIMG[A-I]{1,4}Z", R"([\t\n]| {4}| {2})", kDigit,
         R"([\p{P}!-/:-@\[-`{-~])", kGpt2Words},
        kAddsBos},

    Row{"llama3 llama-v3 llama-bpe falcon3 falcon-h1 midm-2.0 jina-v5-nano",
        {kLlama3Words},
        kCleansSpaces | kIgnoresMerges | kAddsBos},
    Row{"lfm2", {kLlama3Words}, kIgnoresMerges | kAddsBos},
    Row{"smaug-bpe", {kLlama3Words}, kCleansSpaces},
    Row{"dbrx", {kLlama3Words}},
    Row{"chatglm-bpe", {kLlama3Words}, kHasNoDefaultBos},
    Row{"glm4 glm5", {kLlama3Words}, kIgnoresMerges | kHasNoDefaultBos},
    // No number has more than three digits after the first split.
    Row{"minicpm5", {kThreeDigits, kLlama3Words}, kIgnoresMerges},
    Row{"jais-2",
        {R"(<contraction>|<prefix>\p{L}+|\p{N}{1,3}|<symbols>[\r\n]*|\s*[\r\n]+)"
         R"(|(?:\s{512}|\s{256}|\s{128}|\s{64}|\s{32}|\s{16}|\s{8}|\s{4}|\s{1,2})(?!\S)|\s)"},
        kCleansSpaces},

    Row{"qwen2 deepseek-r1-qwen kormo f2llmv2 domyn-edge hunyuan solar-open grok-2 bailingmoe "
        "bailingmoe2 llada-moe",
        {kQwen2Words}},
    Row{"stablelm2 megrez", {kQwen2Words}, kCleansSpaces},
    Row{"qwen35", {kQwen35Words}},
    Row{"laguna", {kNewlines, kQwen2Words}},
    Row{"seed-coder", {R"(<contraction>|<prefix>\p{L}+|\p{N}|<symbols>|<spaces>)"}},
    Row{"ufakzeka", {R"(<prefix>\p{L}+|\p{N}|<symbols>[\r\n]*|<spaces>)"}},
    Row{"exaone-moe",
        {R"(<contraction>|<prefix>\p{L}(?:[\p{L}\p{M}]++| \p{L})*+|\p{N}|<symbols>[\r\n/]?|<spaces>)"},
        kCleansSpaces},

    Row{"gpt-4o llama4 kanana2 talkie minimax-m2", {kGpt4oWords}},
    Row{"granite-embed-multi-97m", {kGpt4oWords}, kIgnoresMerges},
    Row{"inkling2", {kGpt4oWords}, kIgnoresMerges | kHasNoDefaultBos},
    Row{"tekken pixtral", {kTekkenWords}, kIgnoresMerges | kAddsBos},
    Row{"tiny_aya cohere2moe",
        {kThousands,
         R"(<prefix>[\p{L}\p{M}]+<contraction>?|\p{N}{1,3}|<symbols>[\r\n/]*|<spaces>)"}},
    Row{"youtu",
        {kYoutuScripts, R"(<prefix>[\p{L}\p{M}]+<contraction>?|\p{N}|<symbols>[\r\n/]*|<spaces>)"},
        kIgnoresMerges},
    Row{"kimi-k2",
        {R"(<han>+|<prefix>[\p{L}&&[^<han>]]+<contraction>?|\p{N}{1,3}|<symbols>[\r\n]*|<spaces>)"}},

    Row{"deepseek-llm",
        {kLineBreak, kDeepSeekLetters, kDeepSeekPunctuation, R"((?<!\s)\s++\z)", kDeepSeekScripts,
         kNumber}},
    Row{"deepseek-coder", {kLineBreak, R"(\s?\p{L}+)", R"(\s?\p{P}+)", kDeepSeekScripts, kDigit}},
    Row{"deepseek-v3 hunyuan-dense joyai-llm hy_v4", {kThreeDigits, kKanji, kDeepSeek3Words}},
    Row{"afmoe", {kThousands, kAfmoeScripts, kDeepSeek3Words}},

    Row{"bloom gpt3-finnish", {kBloomWords}, kCleansSpaces},
    Row{"poro-chat", {kBloomWords}},
    Row{"viking", {kBloomWords, kDigit}},
    Row{"superbpe", {kNumber, "(?=(?:[0-9]{3})+(?![0-9]))"}},

    Row{"gemma4 granite-embed-multi-311m", {kNewlines}, kMarksSpaces | kIsGemma},
    Row{"sarvam-moe", {kNewlines}, kMarksSpaces},
    Row{"domyn-small", {kNewlines}, kMarksSpaces | kCleansSpaces},
};

spec::Split split_by(std::string_view regex) {
  std::string whole(regex);
  for (const auto& [sign, part] : kParts) {
    for (std::size_t at = 0; (at = whole.find(sign, at)) != std::string::npos;)
      whole.replace(at, sign.size(), part);
  }
  return {{llama_cpp::in_unicode_15(whole), /*is_regex=*/true, "tokenizer.ggml.pre"},
          regex == kThousands ? SplitBehavior::kMergedWithPrevious : SplitBehavior::kIsolated};
}

bool is_listed(std::string_view name, std::string_view names) {
  return name.find(' ') == std::string_view::npos &&
         (' ' + std::string(names) + ' ').find(' ' + std::string(name) + ' ') != std::string::npos;
}

}  // namespace

PreTokenizerType find_pre_tokenizer(std::string_view name) {
  for (const Row& row : kRows) {
    if (!is_listed(name, row.names)) continue;
    PreTokenizerType found{{}, row.traits};
    for (const std::string_view regex : row.regexes) {
      if (!regex.empty()) found.splits.push_back(split_by(regex));
    }
    return found;
  }
  throw LoadError("its pre-tokenizer " + in_quotes(name) +
                  " (tokenizer.ggml.pre) is not supported; use the model's tokenizer.json");
}

}  // namespace tokserve::tokenizers::gguf
