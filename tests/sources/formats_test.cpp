// How a tokenizer's file of any format is found, in a folder and in each kind of remote source.
#include <filesystem>
#include <ranges>
#include <string>
#include <tuple>
#include <vector>

#include "config/source_address.hpp"
#include "sources/files_hash.hpp"
#include "sources/listings.hpp"
#include "sources/sha256.hpp"
#include "tests/sources/remote.hpp"
#include "tests/support/format_samples.hpp"
#include "tokenizers/formats/load_tokenizer.hpp"

namespace tokserve::sources {
namespace {

using test::FormatSample;
using test::sample_named;

struct AnyFormat : AnySource {
  FormatSample sample = GENERATE(from_range(test::format_samples()));

  void offer(const std::string& name, const std::string& content) {
    server.answer(path(name), {.body = content, .honours_range = true});
  }

  void check_sample(const std::string& address, const std::string& pin = {}) const {
    INFO(address << " with " << sample.name);
    const FetchedModel model = ModelFetcher(options).fetch(address, pin, sample.rank_file);
    CHECK((model.files.tokenizer.content == sample.content));
    CHECK(model.files.rank_file == sample.rank_file);
  }
};

TEST_CASE_METHOD(AnyFormat, "each format is found in a remote folder, and then in the cache",
                 "[formats]") {
  offer(sample.name, sample.content);
  list({"README.md", sample.name, "other/" + sample.name, "._" + sample.name});
  check_sample(source());
  check_sample(source());
  server.stop();
  check_sample(source());
}

TEST_CASE_METHOD(AnyFormat, "a remote file is told by its content, whatever its name",
                 "[formats]") {
  const std::string name =
      GENERATE("a.gguf", "sub/a.model", "tokenizer.json", "tokenizer.model.v3");
  offer(name, sample.content);
  if (name != "tokenizer.json") offer("tokenizer.json", tokenizer_of_word("a"));
  check_sample(source() + "/" + name);
  server.stop();
  check_sample(source() + "/" + name);
}

TEST_CASE_METHOD(AnyFormat, "a cut or unpinned file of any format leaves the cached copy as it was",
                 "[formats]") {
  const std::string address = source() + "/" + sample.name;
  offer(sample.name, sample.content);
  check_sample(address, sha256_hex(sample.content));
  const bool is_cut = GENERATE(false, true);
  offer(sample.name,
        is_cut ? sample.content.substr(0, sample.content.size() / 2) : tokenizer_of_word("a"));
  const auto load = [&] {
    const std::string pin = is_cut ? "" : sha256_hex(sample.content);
    const FetchedModel model = ModelFetcher(options).fetch(address, pin, sample.rank_file);
    std::ignore = tokenizers::load_tokenizer(model.files);
    return (is_cut || matches_pin(pin, model.files, hash_of_files(model.files))) &&
           model.files.tokenizer.content != sample.content;
  };
  CHECK_FALSE([&] {
    try {
      return load();
    } catch (const LoadError&) {
      return false;
    }
  }());
  server.stop();
  check_sample(address);
}

TEST_CASE_METHOD(AnySource, "the files of a folder have one order, here and at a remote source",
                 "[formats]") {
  const std::vector<std::string> names = {"tokenizer.json",
                                          "tekken.json",
                                          "tokenizer.model",
                                          "spiece.model",
                                          "sentencepiece.bpe.model",
                                          "spm.model",
                                          "original/tokenizer.model",
                                          "a.tiktoken",
                                          "a.gguf"};
  test::TempFolder folder;
  std::vector<std::string> present;
  for (const auto& name : std::views::reverse(names)) {
    INFO(kind << " " << name);
    const std::string content = tokenizer_of_word(name);
    folder.write(name, content);
    server.answer(path(name), {200, content});
    present.push_back(name);
    list(present);
    CHECK(fetch(folder.path().string()).files.tokenizer.content == content);
    CHECK(fetch(source()).files.tokenizer.content == content);
  }
}

TEST_CASE_METHOD(AnySource, "vocabulary files beat other formats only with a class that reads them",
                 "[formats]") {
  const bool is_bert = GENERATE(false, true);
  test::TempFolder folder;
  for (const auto& [name, content] : std::vector<std::pair<std::string, std::string>>{
           {"vocab.txt", "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n"},
           {"config.json", is_bert ? R"({"model_type": "bert"})" : "{}"},
           {"spiece.model", sample_named("tokenizer.model").content}}) {
    folder.write(name, content);
    server.answer(path(name), {200, content});
  }
  for (const std::string& address : {folder.path().string(), source()}) {
    CHECK_THAT(fetch(address).files.tokenizer.name,
               Catch::EndsWith(is_bert ? "vocab.txt" : "spiece.model"));
  }
  CHECK(count_requests_with("spiece.model") == (is_bert ? 0 : 1));
}

TEST_CASE_METHOD(AnySource, "of several GGUFs one must be named, and a split one is a single one",
                 "[formats]") {
  const std::string content = sample_named("small.gguf").content;
  test::TempFolder folder;
  std::vector<std::string> present;
  const auto add = [&](const std::string& name, const std::string& text) {
    folder.write(name, text);
    server.answer(path(name), {200, text});
    present.push_back(name);
    list(present);
  };
  add("a-00001-of-00002.gguf", content);
  add("a-00002-of-00002.gguf", "weights");
  add("mmproj-a.gguf", "weights");
  for (const std::string& address : {folder.path().string(), source()}) {
    CHECK((fetch(address).files.tokenizer.content == content));
  }
  add("a-Q8_0.gguf", content);
  for (const std::string& address : {folder.path().string(), source()}) {
    CHECK_THROWS_WITH(fetch(address), Contains("(a-00001-of-00002.gguf, a-Q8_0.gguf); name one"));
    CHECK((fetch(address + "/a-Q8_0.gguf").files.tokenizer.content == content));
  }
}

TEST_CASE_METHOD(AnySource, "a named file brings the config beside it, unless it is a GGUF",
                 "[formats]") {
  test::TempFolder folder;
  for (const auto& [name, content] : std::vector<std::pair<std::string, std::string>>{
           {"sub/config.json", "{ }"},
           {"sub/a.model", sample_named("tokenizer.model").content},
           {"sub/a.gguf", sample_named("small.gguf").content}}) {
    folder.write(name, content);
    server.answer(path(name), {200, content});
  }
  for (const std::string& address : {folder.path().string(), source()}) {
    CHECK(fetch(address + "/sub/a.gguf").files.contents().size() == 1);
    CHECK(count_requests_with("config.json") == 0);
    CHECK(fetch(address + "/sub/a.model").files.contents().back() == "{ }");
  }
  CHECK_THROWS_WITH(fetch(source() + "/sub/b.gguf"), Contains("sub/b.gguf: not found"));
}

TEST_CASE_METHOD(Remote, "a folder that is named like a file is still a folder", "[formats]") {
  server.answer("/a.model/tokenizer.json", {200, "{}"});
  server.answer("/a.model/", {200, "<!DOCTYPE html><h1>Index</h1>"});
  server.answer("/a.model", GENERATE(Scripted{404}, Scripted{403}, Scripted{200},
                                     Scripted{301, "", "Location: /a.model/"}));
  CHECK(fetch(server.url() + "/a.model").files.tokenizer.content == "{}");
  server.take_requests();
  CHECK(fetch(server.url() + "/a.model").warnings.empty());
  CHECK(server.take_requests().size() == kFilesOfAModel);
}

TEST_CASE_METHOD(Remote, "a link that is signed for one GGUF needs no other request", "[formats]") {
  server.answer_others({403});
  server.answer("/blob", {200, sample_named("small.gguf").content});
  CHECK(fetch(server.url() + "/blob?sig=sesame").warnings.empty());
  server.take_requests();
  CHECK(fetch(server.url() + "/blob?sig=sesame").source == server.url() + "/blob");
  CHECK(server.take_requests().size() == 1);
}

TEST_CASE_METHOD(Remote, "each file of a repository keeps its own commit for offline use",
                 "[formats]") {
  const std::string content = sample_named("small.gguf").content;
  for (const char letter : {'a', 'b'}) {
    const std::string commit(40, letter);
    for (const std::string& revision : {std::string("main"), commit}) {
      server.answer("/owner/model/resolve/" + revision + "/" + letter + ".gguf",
                    {200, content, "X-Repo-Commit: " + commit});
    }
    CHECK(fetch(std::string("owner/model/") + letter + ".gguf").revision == commit);
  }
  set("HF_HUB_OFFLINE", "1");
  CHECK(fetch("owner/model/a.gguf").revision == std::string(40, 'a'));
  CHECK(fetch("owner/model/b.gguf@main").revision == std::string(40, 'b'));
}

TEST_CASE("only a path with an extension names a file on the hub", "[formats]") {
  using Kind = config::SourceAddress::Kind;
  const config::SourceAddress named = config::parse_source("owner/model/Q4/a b.gguf@refs/pr/1");
  CHECK(
      std::tie(named.location, named.file, named.revision) ==
      std::tuple<std::string, std::string, std::string>("owner/model", "Q4/a b.gguf", "refs/pr/1"));
  for (const char* path : {"owner/model/sub", "owner/model/", "owner/model/../a.gguf",
                           "owner/model//a.gguf", "/owner/model/a.gguf", "./owner/a.gguf"}) {
    INFO(path);
    CHECK(config::parse_source(path).kind == Kind::kPath);
  }
  CHECK(config::parse_source("owner/model.gguf").location == "owner/model.gguf");
}

TEST_CASE("one page of a longer listing is no listing", "[formats]") {
  CHECK_FALSE(read_s3_listing("<IsTruncated>true</IsTruncated><Key>a.gguf</Key>", ""));
  CHECK_FALSE(read_gcs_listing(R"({"nextPageToken": "a", "items": [{"name": "a.gguf"}]})", ""));
}

TEST_CASE_METHOD(Remote, "a model's .model file stands for it beside its tokenizer.json and config",
                 "[formats]") {
  const std::string content = sample_named("tokenizer.model").content;
  test::TempFolder folder;
  const std::string file = folder.write("tokenizer.model", content);
  folder.write("tokenizer.json", "{}");
  CHECK((fetch(file).files.tokenizer.content == content));
  folder.write("tokenizer_config.json", "{}");
  CHECK(fetch(file).files.tokenizer.content == "{}");
}

TEST_CASE_METHOD(Remote, "a folder without a tokenizer says what was looked for", "[formats]") {
  test::TempFolder folder;
  CHECK_THROWS_WITH(fetch(folder.path().string()), Contains("no tokenizer.json") &&
                                                       Contains("spiece.model") &&
                                                       Contains("*.gguf"));
  folder.write("tokenizer.json", tokenizer_of_word("a"));
  CHECK_THROWS_WITH(ModelFetcher(options).fetch(folder.path().string(), "", {.pattern = "a"}),
                    Contains("no rank file"));
}

}  // namespace
}  // namespace tokserve::sources
