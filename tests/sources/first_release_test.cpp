#include <string>

#include "config/values.hpp"
#include "sources/files_hash.hpp"
#include "sources/sha256.hpp"
#include "tests/sources/remote.hpp"
#include "tokenizers/formats/json_document.hpp"

namespace tokserve::sources {
namespace {

// With the cache that the first release left after a pull, as make_first_release.py recorded it.
struct FirstRelease : AnySource {
  tokenizers::JsonDocument document{
      config::read_text_file(TOKSERVE_TEST_DATA "/first_release.json")};
  tokenizers::JsonNode stored = document.root();
  std::string old_pin = stored["pulls"][kind]["pin"].string();
  std::string commit = stored["commit"].string();

  FirstRelease() {
    // The folder's name follows from the server's port, which was another then.
    const std::string old_folder = folder_for(stored["url"].string());
    for (const auto& [name, content] : stored["pulls"][kind]["cache"].members()) {
      REQUIRE(name.starts_with(old_folder));
      cache.write(folder_for(server.url()) + name.substr(old_folder.size()), content.string());
    }
    server.answer_others({404, "", "X-Error-Code: EntryNotFound"});
    for (const auto& [name, content] : stored["files"].members()) offer(name, content.string());
  }

  [[nodiscard]] std::string folder_for(const std::string& url) const {
    if (kind == "hub") return "hub/models--owner--model";
    const std::string key =
        kind == "http" ? url.substr(7) + "\nowner/model/" : url + "/owner\nmodel/";
    return kind + "/" + sha256_hex(key).substr(0, 32);
  }

  void offer(const std::string& name, const std::string& content) {
    const Scripted answer{200, content, "X-Repo-Commit: " + commit};
    server.answer(path(name), answer);
    server.answer("/owner/model/resolve/" + commit + "/" + name, answer);
  }
};

TEST_CASE_METHOD(FirstRelease, "a cache of the first release opens without its source",
                 "[first release]") {
  server.stop();
  if (kind == "hub" && GENERATE(false, true)) {
    set("HF_HUB_OFFLINE", "1");
    options.must_fill_cache = GENERATE(false, true);
  }
  const FetchedModel model = ModelFetcher(options).fetch(source(), old_pin);
  CHECK(hash_of_files(model.files) == old_pin);
  CHECK_THAT(model.warnings.back(), Contains("does not say") && Contains("added_tokens.json"));
}

TEST_CASE_METHOD(FirstRelease, "a cache of the first release is completed", "[first release]") {
  // That release recorded this as missing on a proxy's 404 just as on the source's own.
  offer("config.json", "{}");
  for (int round = 0; round < 2; ++round) {
    const FetchedModel model = fetch(source());
    CHECK(model.files.find("config.json"));
    CHECK(model.files.find("added_tokens.json"));
    CHECK(model.warnings.size() == static_cast<std::size_t>(round));
    server.stop();
  }
}

TEST_CASE_METHOD(FirstRelease, "a pin of the first release gives the files that it gave",
                 "[first release]") {
  for (int round = 0; round < 2; ++round) {
    const FetchedModel model = ModelFetcher(options).fetch(source(), old_pin);
    CHECK(hash_of_files(model.files) == old_pin);
    CHECK_FALSE(model.files.find("added_tokens.json"));
    CHECK_THAT(model.warnings.back(), Contains("added_tokens.json") && Contains("does not cover"));
    server.stop();
  }
  CHECK(fetch(source()).files.find("added_tokens.json"));
}

TEST_CASE_METHOD(FirstRelease, "a commit in an old cache is checked once, and needs no token",
                 "[first release]") {
  if (kind != "hub") return;
  const std::string named = source() + "@" + commit;
  server.answer_others({401});
  CHECK_THAT(fetch(named).warnings.at(0), Contains("HTTP 401") && Contains("cached copy"));

  server.answer_others({404, "", "X-Error-Code: EntryNotFound"});
  CHECK(fetch(named).warnings.empty());
  server.take_requests();
  CHECK(fetch(named).files.find("added_tokens.json"));
  CHECK(server.take_requests().empty());
}

TEST_CASE_METHOD(Remote, "a pin never lets a change of added_tokens.json through", "[pins]") {
  test::TempFolder folder;
  const bool has_vocabulary_files = GENERATE(false, true);
  folder.write("config.json", R"({"model_type": "bert"})");
  if (has_vocabulary_files) {
    folder.write("vocab.txt", "[UNK]\n");
  } else {
    folder.write("tokenizer.json", tokenizer_of_word("a"));
  }
  const auto files_under = [&](const std::string& pin) {
    return ModelFetcher(options).fetch(folder.path().string(), pin).files;
  };
  const std::string without = hash_of_files(files_under(""));
  folder.write("added_tokens.json", R"({"b": 2})");
  const std::string with = hash_of_files(files_under(""));
  CHECK(with != without);
  CHECK(hash_of_files(files_under(with)) == with);
  // The pins of vocabulary files have always covered it, so there it fails them.
  CHECK(hash_of_files(files_under(without)) == (has_vocabulary_files ? with : without));
  CHECK(files_under(hash_of_vocabulary(files_under(""))).find("added_tokens.json"));

  folder.write("added_tokens.json", R"({"c": 2})");
  const tokenizers::ModelFiles changed = files_under(with);
  CHECK_FALSE(matches_pin(with, changed, hash_of_files(changed)));
}

}  // namespace
}  // namespace tokserve::sources
