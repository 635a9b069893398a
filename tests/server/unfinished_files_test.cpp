// Which new files a reload takes for a copy that is not finished.
#include <catch2/catch.hpp>
#include <cstddef>
#include <string>

#include "sources/files_hash.hpp"
#include "tests/server/reloading.hpp"
#include "tests/support/format_samples.hpp"

namespace tokserve::test {
namespace {

TEST_CASE_METHOD(Reloading, "a broken chat template does not replace a sound one", "[reload]") {
  const std::string broken = GENERATE("{% if", "");
  folder.write("one/chat_template.jinja", "b");
  folder.write("two/chat_template.jinja", broken);
  reload();
  CHECK(metric("last_reload_failed") == 0);

  folder.write("one/chat_template.jinja", broken);
  model("one", 31);
  model("two", 32);
  reload();
  CHECK(ask("one").body == b_answer(21));
  CHECK(served("one").chat().is_sound());
  CHECK(metric(R"(model_load_failures_total{model="one"})") == 1);
  CHECK(ask("two").body == b_answer(32));
}

std::string first_lines(const std::string& text, std::size_t count) {
  std::size_t end = 0;
  for (; count > 0; --count) end = text.find('\n', end) + 1;
  return text.substr(0, end);
}

TEST_CASE_METHOD(Reloading, "a half-written table does not replace the whole one", "[reload]") {
  const auto [name, config] = GENERATE(table<std::string, std::string>({
      {"vocab.txt", R"({"model_type": "bert"})"},
      {"vocab.txt", R"({"model_type": "bert", "vocab_size": 903})"},
      {"merges.txt", R"({"model_type": "gpt2"})"},
  }));
  const std::string whole = use_vocabulary_files(name, config);
  const std::size_t last_line = whole.rfind('\n', whole.size() - 2) + 1;
  for (const std::size_t size : {first_lines(whole, 200).size(), whole.size() / 2, last_line}) {
    INFO(name << " cut at " << size);
    folder.write("one/" + name, whole.substr(0, size));
    CHECK_FALSE(reloads());
  }
  folder.write("one/" + name, whole.substr(0, whole.size() - 1));
  CHECK(reloads());
}

TEST_CASE_METHOD(Reloading, "a cut file of any format does not replace the whole one", "[reload]") {
  const FormatSample sample = GENERATE(from_range(format_samples()));
  INFO(sample.name);
  remove("one/tokenizer.json");
  folder.write("one/" + sample.name, sample.content);
  wanted.models[0].rank_file = sample.rank_file;
  REQUIRE(reloads());
  const std::size_t half = sample.content.size() / 2;
  for (const std::size_t size : {std::size_t{0}, half, sample.content.rfind('\n', half) + 1}) {
    folder.write("one/" + sample.name, sample.content.substr(0, size));
    CHECK_FALSE(reloads());
  }
  remove("one/" + sample.name);
  CHECK_FALSE(reloads());
}

TEST_CASE_METHOD(Reloading, "a file that goes does not hand the model to the next format",
                 "[reload]") {
  const auto [first, next] = GENERATE(table<std::string, std::string>(
      {{"tokenizer.json", "tokenizer.model"}, {"tekken.json", "tokenizer.model"}}));
  remove("one/tokenizer.json");
  folder.write("one/config.json", "{}");
  folder.write("one/" + next, sample_named(next).content);
  REQUIRE(reloads());
  folder.write("one/" + first,
               first == "tekken.json" ? sample_named(first).content : tokenizer_with_b_as(21));
  REQUIRE(reloads());
  remove("one/" + first);
  CHECK_FALSE(reloads());
}

TEST_CASE_METHOD(Reloading, "new settings of a rank file are taken at a reload", "[reload]") {
  const FormatSample sample = sample_named("small.tiktoken");
  folder.write("one/tokenizer.json", sample.content);
  wanted.models[0].request_defaults = R"({"split_special_tokens": false})";
  wanted.models[0].rank_file = sample.rank_file;
  REQUIRE(reloads());
  wanted.models[0].rank_file.special_tokens["b"] = 9000;
  REQUIRE(reloads());
  CHECK_THAT(ask("one").body, Catch::Contains("[9000,"));
}

TEST_CASE_METHOD(Reloading, "half of a new table is told from a whole one", "[reload]") {
  const std::string words = "[UNK]\n" + repeated("new\n", 902);
  SECTION("by vocab_size") {
    use_vocabulary_files("vocab.txt", R"({"model_type": "bert", "vocab_size": 903})");
    folder.write("one/vocab.txt", first_lines(words, 450));
    CHECK_FALSE(reloads());
    folder.write("one/config.json", R"({"model_type": "bert", "vocab_size": 456})");
  }
  SECTION("by its last line") {
    use_vocabulary_files("vocab.txt", R"({"model_type": "bert"})");
    folder.write("one/vocab.txt", first_lines(words, 880) + "ne");
    CHECK_FALSE(reloads());
    folder.write("one/vocab.txt", first_lines(words, 880));
  }
  SECTION("by the length of the version before") {
    use_vocabulary_files("vocab.txt", R"({"model_type": "bert"})");
    folder.write("one/vocab.txt", first_lines(words, 450));
    CHECK_FALSE(reloads());
    folder.write("one/vocab.txt", words);
  }
  SECTION("by the tokens that no merge makes") {
    use_vocabulary_files("merges.txt", R"({"model_type": "gpt2"})");
    folder.write("one/vocab.json", R"({"a": 0, "b": 1, "ba": 2, "bab": 3})");
    folder.write("one/merges.txt", "b a\n");
    CHECK_FALSE(reloads());
    folder.write("one/merges.txt", "b a\nba b");
  }
  CHECK(reloads());
}

TEST_CASE_METHOD(Reloading, "a vocabulary may shrink if its config agrees", "[reload]") {
  const std::string whole = use_vocabulary_files("vocab.txt", R"({"model_type": "bert"})");
  folder.write("one/vocab.txt", first_lines(whole, 450));
  folder.write("one/config.json", R"({"model_type": "bert", "vocab_size": 450})");
  CHECK(reloads());
}

TEST_CASE_METHOD(Reloading, "a file may vanish only with a change that is meant", "[reload]") {
  const std::string name = GENERATE("chat_template.jinja", "tokenizer_config.json", "config.json",
                                    "special_tokens_map.json", "added_tokens.json");
  folder.write("one/" + name, "{}");
  REQUIRE(reloads());
  remove("one/" + name);
  CHECK_FALSE(reloads());
  CHECK_FALSE(reloads());
  SECTION("another tokenizer") { model("one", 31); }
  SECTION("another source") { wanted.models[0].source = model("copy", 21).source; }
  SECTION("a pin") {
    wanted.models[0].sha256 =
        sources::hash_of_files(tokenizers::read_model_files(folder.path() / "one"));
  }
  CHECK(reloads());
}

TEST_CASE_METHOD(Reloading, "a config.json that is saved anew excuses no loss", "[reload]") {
  folder.write("one/config.json", "{}");
  folder.write("one/chat_template.jinja", "b");
  REQUIRE(reloads());
  folder.write("one/config.json", R"({"transformers_version": "5"})");
  remove("one/chat_template.jinja");
  CHECK_FALSE(reloads());
}

TEST_CASE_METHOD(Reloading, "a vocabulary file does not step in for a tokenizer.json that vanishes",
                 "[reload]") {
  use_vocabulary_files("vocab.txt", R"({"model_type": "bert"})");
  model("one", 31);
  REQUIRE(reloads());
  remove("one/tokenizer.json");
  CHECK_FALSE(reloads());
  CHECK(ask("one").body == b_answer(31));
}

TEST_CASE_METHOD(Reloading, "a template may move, but not vanish", "[reload]") {
  folder.write("one/tokenizer_config.json", "{}");
  folder.write("one/chat_template.jinja", "b");
  REQUIRE(reloads());
  remove("one/chat_template.jinja");
  folder.write("one/tokenizer_config.json", R"({"chat_template": "b"})");
  CHECK(reloads());
  folder.write("one/tokenizer_config.json", "{}");
  CHECK_FALSE(reloads());
  wanted.models[0].chat_template = "{{ 1 }}";
  CHECK(reloads());
  wanted.models[0].chat_template.clear();
  CHECK(reloads());
}

}  // namespace
}  // namespace tokserve::test
