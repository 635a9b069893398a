#include <catch2/catch.hpp>

#include "chat/chat_templates.hpp"
#include "tests/tokenizers/support.hpp"
#include "tokenizers/formats/score.hpp"
#include "tokenizers/patterns/pattern.hpp"

namespace tokserve::tokenizers {
namespace {

using Catch::Contains;

std::shared_ptr<const Tokenizer> with_config(std::string_view base, std::string config,
                                             std::string_view patch = "{}") {
  ModelFiles files = model_files(base, patch);
  files.tokenizer_config = {"tokenizer_config.json", std::move(config)};
  return load_tokenizer(files);
}

std::string regex_patch(const std::string& regex) {
  return R"({"normalizer":{"type":"Replace","content":"","pattern":{"Regex":")" + regex + R"("}}})";
}

}  // namespace

TEST_CASE("something else in place of the file is named", "[load]") {
  ModelFiles files = model_files("wordpiece");
  const std::string whole = files.tokenizer.content;
  const auto [content, cause] = GENERATE_COPY(table<std::string, std::string>({
      {"", "is empty"},
      {"\uFEFF \r\n", "is empty"},
      {whole.substr(0, whole.size() / 2), "cut short"},
      {whole + "}", "not valid JSON"},
      {"<!DOCTYPE html><title>404</title>", "HTML"},
      {"version https://git-lfs.github.com/spec/v1\nsize 7\n", "Git LFS pointer"},
      {std::string("\xFF\xFE{\0}\0", 6), "UTF-16"},
      {"[]", "not a JSON object"},
      {"{}", "model: is missing"},
      {"{\"a\":\"\xFF\"}", "not valid JSON in UTF-8"},
      {"{\"a\":" + std::string(100'000, '['), "nests deeper"},
  }));
  files.tokenizer.content = content;
  CHECK_THROWS_WITH(load_tokenizer(files), Contains("tokenizer.json: ") && Contains(cause));
}

TEST_CASE("something else in place of a chat template is named, and never rendered", "[load]") {
  const auto [content, cause] = GENERATE(table<std::string, std::string>({
      {"version https://git-lfs.github.com/spec/v1\nsize 7\n", "Git LFS pointer"},
      {std::string("\xFF\xFE{\0{\0", 6), "UTF-16"},
  }));
  ModelFiles files = model_files("wordpiece");
  files.chat_template_jinja = {"chat_template.jinja", content};
  const chat::ChatTemplates templates(files, {});
  REQUIRE(templates.warnings().size() == 1);
  CHECK_THAT(templates.warnings()[0], Contains("chat_template.jinja: ") && Contains(cause));
  CHECK_THROWS_WITH(templates.choose(false, "conversation"), Contains(cause));
}

TEST_CASE("a broken part is named by its path", "[load]") {
  const auto [base, patch, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"byte_bpe", R"({"model":{"merges":["h e","t absent"]}})",
       "model.merges[1]: the token \"absent\""},
      {"byte_bpe", R"({"model":{"merges":[["~","~"]]}})", "the token \"~~\" is not in"},
      {"byte_bpe", R"({"model":{"merges":["a b c"]}})", "model.merges[0]: must be two tokens"},
      {"byte_bpe", R"({"model":{"merges":[["a"]]}})", "model.merges[0]: must be two tokens"},
      {"byte_bpe", R"({"model":{"dropout":0.1}})", "model.dropout: is not supported"},
      {"byte_bpe", R"({"model":{"vocab":{"x":4000000000}}})", "\"x\" has the id 4000000000"},
      {"byte_bpe", R"({"model":{"vocab":{"x":-1}}})", "the id of \"x\" must be a whole number"},
      {"byte_bpe", R"({"model":{"vocab":{"x":1.5}}})", "the id of \"x\" must be a whole number"},
      {"byte_bpe", R"({"model":{"type":"Morph"}})", "model: the type \"Morph\" is unknown"},
      {"unigram", R"({"model":{"unk_id":99999}})", "model.unk_id: is not an id"},
      {"unigram", R"({"model":{"vocab":[["a","b"]]}})",
       "model.vocab[0]: must be a piece and its score"},
      {"unigram", R"({"normalizer":{"type":"Precompiled","precompiled_charsmap":"/////w=="}})",
       "cut short"},
      {"unigram", R"({"normalizer":{"type":"Precompiled","precompiled_charsmap":"?"}})", "base64"},
      {"wordpiece", R"({"version":"3.0"})", "version: \"3.0\" is unknown"},
      {"wordpiece", R"({"normalizer":{"type":"Sequence","normalizers":[{"type":"Stem"}]}})",
       "normalizer.normalizers[0]: the type \"Stem\""},
      {"wordpiece", R"({"pre_tokenizer":{"type":"Jieba"}})", "pre_tokenizer: the type \"Jieba\""},
      {"wordpiece", R"({"pre_tokenizer":{"type":"FixedLength","length":0}})",
       "pre_tokenizer.length: must be 1"},
      {"wordpiece", R"({"pre_tokenizer":{"type":"Digits"}})", "individual_digits: is missing"},
      {"wordpiece", R"({"decoder":{"type":"Guess"}})", "decoder: the type \"Guess\""},
      {"wordpiece",
       R"({"post_processor":{"type":"BertProcessing","cls":["a",4000000000],"sep":["b",1]}})",
       "post_processor.cls[1]: must be below"},
      {"wordpiece",
       R"({"post_processor":{"type":"TemplateProcessing","special_tokens":{},"pair":[],"single":[{"SpecialToken":{"id":"[X]","type_id":0}}]}})",
       "the token \"[X]\" is not among"},
      {"version_2/byte_bpe", R"({"model":{"byte_level":null}})", "model.byte_level: is missing"},
      {"version_2/unigram", R"({"piece_normalizer":{"type":"Stem"}})",
       "piece_normalizer: the type \"Stem\""},
      {"version_2/wordpiece", R"({"post_processor":{"type":"TemplateProcessing","single":[{}]}})",
       "post_processor.single[0].ids: is missing"},
      {"version_2/wordpiece", R"({"pre_tokenizer":{"type":"Metaspace","replacement":"_"}})",
       "pre_tokenizer.split: is missing, and the ids depend on it"},
      {"version_2/wordpiece",
       R"({"decoder":{"type":"Replace","pattern":{"Regex":{"pattern":"a","syntax":"posix"}}}})",
       "decoder.pattern.Regex.syntax: must be one of"},
      {"wordpiece", regex_patch("(a"), "normalizer.pattern: the regex cannot be used"},
      {"wordpiece", regex_patch(R"(\\p{Klingon})"), "\\p{Klingon} is unknown"},
      {"wordpiece", regex_patch(R"(a\\K)"), "\\K is not supported"},
      {"wordpiece", regex_patch(std::string(5000, '(')), "nests too deeply"},
  }));
  CHECK_THROWS_WITH(load_tokenizer(model_files(base, patch)),
                    Contains("tokenizer.json: ") && Contains(cause));
}

TEST_CASE("in version 2.0 a WordPiece may take words of any length", "[load][2.0]") {
  const auto tokenizer =
      load_tokenizer({{"tokenizer.json", R"({"version":"2.0","model":{"type":"WordPiece",
      "unk_token":"?","continuing_subword_prefix":"#","max_input_chars_per_word":null,"vocab":{"?":0,"a":1,"#a":2}}})"}});
  CHECK_THAT(encode(*tokenizer, EncodeRequest::of(std::string(150, 'a')).ids_only()),
             Catch::StartsWith("1 2 2 "));
}

TEST_CASE("the roles of version 2.0 name tokens, unless the config does", "[load][2.0]") {
  const std::string patch = R"({"role_to_token":{"pad_token":"[SEP]"}})";
  CHECK(with_config("version_2/wordpiece", "{}", patch)->config().pad_token == "[SEP]");
  CHECK(with_config("version_2/wordpiece", R"({"pad_token":"[CLS]"})", patch)->config().pad_token ==
        "[CLS]");
}

TEST_CASE("a regex's numbered escapes and comments are read as the reference reads them",
          "[load]") {
  const std::string nine_groups = "(a)(b)?(b)?(b)?(b)?(b)?(b)?(b)?(b)?";
  const auto [regex, text, matched] = GENERATE_COPY(table<std::string, std::string, std::string>({
      {nine_groups + R"((c)\10)", "ac\b acc", "acc"},
      {nine_groups + R"(c\10)", "acc ac\b", "ac\b"},
      {R"((a)\1\01)", "aaa aa\x01", "aa\x01"},
      {R"((a)\81)", "aa1 a81", "a81"},
      {R"((?#\)(a)b)", "ab", "b"},
  }));
  CAPTURE(regex);
  Buffer<Span> matches;
  make_regex_pattern(regex, best_kernel(), /*tuned=*/true)->find_all(text, matches);
  REQUIRE(matches.size() == 1);
  CHECK(text.substr(matches[0].begin, matches[0].size()) == matched);
}

TEST_CASE("a small file cannot ask for a huge allocation", "[load]") {
  const auto list = [](const std::string& item, int count) {
    std::string items = item;
    while (--count > 0) items += "," + item;
    return "[" + items + "]";
  };
  const std::string grow =
      R"({"type":"Replace","pattern":{"String":"a"},"content":")" + std::string(200, 'a') + "\"}";

  const auto templated = [](const std::string& pieces, const std::string& special) {
    return R"({"type":"TemplateProcessing","single":)" + pieces + R"(,"pair":)" + pieces +
           R"(,"special_tokens":)" + special + "}";
  };
  const auto refusal = [](const std::string& patch) {
    return load_tokenizer(model_files("wordpiece", patch));
  };

  CHECK_THROWS_WITH(refusal(R"({"added_tokens":[{"content":"a"}],"normalizer":{"normalizers":)" +
                            list(grow, 6) + "}}"),
                    Contains("an added token cannot be normalized"));
  CHECK_THROWS_WITH(refusal(R"({"post_processor":)" +
                            templated(list(R"({"SpecialToken":{"id":"x","type_id":0}})", 900),
                                      R"({"x":{"ids":)" + list("1", 900) + R"(,"tokens":)" +
                                          list(R"("x")", 900) + "}}") +
                            "}"),
                    Contains("more than 1024 tokens"));
  std::string classes = "(a)\\\\1";
  for (int n = 0; n < 600; ++n) classes += "\\\\w";
  CHECK_THROWS_WITH(refusal(regex_patch(classes)), Contains("too large"));
}

TEST_CASE("the config's tokens are numbered past the file's, even where ids are missing",
          "[config]") {
  const auto tokenizer =
      with_config("wordpiece", R"({"added_tokens_decoder":{"1":{"content":"<x>"}}})",
                  R"({"model":{"vocab":{"<s>":5000}},"added_tokens":[{"content":"<s>"}]})");
  CHECK(tokenizer->token_to_id("<x>") == 5001);
}

TEST_CASE("files with a BOM and CRLF read like clean ones", "[load]") {
  const ModelFiles clean = model_files("unigram");
  ModelFiles saved = clean;
  for (std::string* text : {&saved.tokenizer.content, &saved.tokenizer_config->content}) {
    *text = "\uFEFF\r\n{\r\n" + text->substr(1) + "\r\n\r\n";
  }
  const auto tokenizer = load_tokenizer(saved);
  const EncodeRequest request = EncodeRequest::of("the dog");
  CHECK(encode(*tokenizer, request) == encode(*load_tokenizer(clean), request));
  CHECK(tokenizer->config().model_max_length == 512);
}

TEST_CASE("a file is read with the configs beside it, and a missing one is named", "[load]") {
  const ModelFiles files =
      read_model_files(TOKSERVE_TEST_DATA "/tokenizers/unigram/tokenizer.json");
  CHECK(files.tokenizer_config.has_value());
  CHECK_FALSE(files.config.has_value());
  CHECK_THROWS_WITH(read_model_files(TOKSERVE_TEST_DATA), Contains("data has no tokenizer.json"));
  CHECK_THROWS_WITH(read_model_files(TOKSERVE_TEST_DATA "/none"),
                    Contains("data/none: it cannot be read: No such file"));
  CHECK_THROWS_WITH(with_config("unigram", R"({"padding_side":"up"})"),
                    Contains("tokenizer_config.json: padding_side"));
}

TEST_CASE("scores are read with the reference's rounding", "[load]") {
  // 17 digits do not fit a double, so the reference rounds twice.
  CHECK(parse_score("-11.635905265808105") == -(static_cast<double>(11635905265808105U) / 1e15));
  CHECK(parse_score("-11.635905265808105") != -11.635905265808105);
  CHECK(parse_score("-2.5e-3") == -0.0025);
  CHECK(parse_score("1E+2") == 100);
  CHECK(parse_score("0.1234567890123456789012345") ==
        static_cast<double>(12345678901234567890U) / 1e20);
  CHECK(parse_score("1e-999999999999") == 0);
}

TEST_CASE("a model's class and config set its defaults", "[config]") {
  CHECK(with_config("wordpiece", "{}")->config().return_token_type_ids);
  CHECK_FALSE(with_config("wordpiece", R"({"tokenizer_class":"DistilBertTokenizerFast"})")
                  ->config()
                  .return_token_type_ids);
  CHECK(with_config("byte_bpe", R"({"tokenizer_class":"DebertaV2Tokenizer"})")
            ->config()
            .return_token_type_ids);
  CHECK_FALSE(with_config("wordpiece", R"({"model_input_names":["input_ids"]})")
                  ->config()
                  .return_attention_mask);
  CHECK_FALSE(with_config("wordpiece", R"({"model_max_length":1000000000000000019884624838656})")
                  ->config()
                  .model_max_length);
  CHECK(with_config("wordpiece", R"({"truncation_side":"left"})")->config().truncation_side ==
        Side::kLeft);

  ModelFiles files = model_files("byte_bpe");
  files.config = {"config.json", R"({"model_type":"code_llama","limits":[NaN,-Infinity]})"};
  CHECK(load_tokenizer(files)->config().padding_side == Side::kLeft);
  CHECK_FALSE(
      with_config("wordpiece", R"({"model_max_length":Infinity})")->config().model_max_length);
}

TEST_CASE("the pad token is the first of those that the files name", "[config]") {
  constexpr std::string_view kStored = R"({"padding":{"pad_token":"</s>","direction":"Left"}})";
  CHECK(with_config("byte_bpe", "{}")->config().pad_token == "<pad>");
  CHECK(with_config("byte_bpe", "{}", kStored)->config().pad_token == "</s>");
  CHECK(with_config("byte_bpe", "{}", kStored)->config().padding_side == Side::kLeft);
  CHECK(
      with_config("byte_bpe", R"({"pad_token":{"content":"<s>"}})", kStored)->config().pad_token ==
      "<s>");
  CHECK_FALSE(with_config("sentencepiece_bpe", "{}")->config().pad_token);

  ModelFiles files = model_files("byte_bpe", kStored);
  files.special_tokens_map = {"special_tokens_map.json", R"({"pad_token":"<mask>"})"};
  CHECK(load_tokenizer(files)->config().pad_token == "<mask>");
}

TEST_CASE("the config adds tokens and sets BERT's flags", "[config]") {
  const auto plain = with_config("wordpiece", "{}");
  const auto tokenizer = with_config("wordpiece", R"({"do_lower_case":false,"added_tokens_decoder":{
      "10000":{"content":"[E2]","special":true},"9999":{"content":"[E1]"},"0":{"content":"[PAD]"}}})");
  CHECK(tokenizer->token_to_id("[E1]") == plain->id_limit());
  CHECK(tokenizer->token_to_id("[E2]") == plain->id_limit() + 1);
  CHECK(tokenizer->vocabulary_size() == plain->vocabulary_size() + 2);
  CHECK(tokenizer->special_tokens().size() == 6);
  CHECK(encode(*tokenizer, EncodeRequest::of("THE").ids_only()) == "2 1 3");
  CHECK(encode(*plain, EncodeRequest::of("THE").ids_only()) != "2 1 3");
}

TEST_CASE("a config that disagrees with its file gets one warning, and the file wins", "[config]") {
  CHECK(with_config(
            "sentencepiece_bpe",
            R"({"add_bos_token":true,"add_eos_token":false,"legacy":true,"add_prefix_space":null})")
            ->config()
            .warnings.empty());
  const auto tokenizer = with_config(
      "sentencepiece_bpe",
      R"({"add_bos_token":false,"add_eos_token":true,"legacy":false,"add_prefix_space":false})");
  REQUIRE(tokenizer->config().warnings.size() == 1);
  CHECK_THAT(tokenizer->config().warnings[0],
             Contains("add_bos_token is false, add_eos_token is true, add_prefix_space is false, "
                      "legacy is false"));
  CHECK(encode(*tokenizer, EncodeRequest::of("")) == "1");
}

}  // namespace tokserve::tokenizers
