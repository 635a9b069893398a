#include "core/loading/compiled_cache.hpp"

#include <catch2/catch.hpp>
#include <chrono>
#include <fstream>
#include <future>
#include <random>
#include <sstream>

#include "core/loading/build_tokenizer.hpp"
#include "sources/files_hash.hpp"
#include "sources/sha256.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/tokenizers/support.hpp"

namespace tokserve::core {
namespace {

namespace fs = std::filesystem;
using Catch::Contains;

std::string bytes_of_file(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::string sample_tokens(const BuiltTokenizer& built) {
  return tokenizers::encode(*built.tokenizer,
                            tokenizers::EncodeRequest::of("The Tokens of 世界, and é 1234."));
}

struct CacheFolder {
  CacheFolder() { settings.cache_dir = folder.path(); }

  [[nodiscard]] BuiltTokenizer build(const tokenizers::ModelFiles& files) const {
    return build_tokenizer(files, model, settings);
  }
  [[nodiscard]] fs::path entry_of(const tokenizers::ModelFiles& files) const {
    return CompiledCacheEntry(settings.cache_dir, files, {}).path();
  }

  test::TempFolder folder;
  config::Settings settings;
  config::ModelSettings model;
};

}  // namespace

TEST_CASE_METHOD(CacheFolder, "a second load comes from the cache, with the same tokens",
                 "[compiled]") {
  const tokenizers::ModelFiles files =
      tokenizers::model_files(GENERATE("wordpiece", "byte_bpe", "sentencepiece_bpe", "unigram"));
  const BuiltTokenizer first = build(files);
  const BuiltTokenizer second = build(files);
  CHECK_FALSE(first.is_from_cache);
  CHECK(second.is_from_cache);
  CHECK(sample_tokens(second) == sample_tokens(first));
}

TEST_CASE_METHOD(CacheFolder, "a change in any file is not served from the old tables",
                 "[compiled]") {
  tokenizers::ModelFiles files = tokenizers::model_files("wordpiece");
  const std::string before = sample_tokens(build(files));
  SECTION("the config") { files.tokenizer_config = {"config", R"({"do_lower_case":false})"}; }
  SECTION("the vocabulary") {
    files = tokenizers::model_files("wordpiece", R"({"model":{"vocab":{"1234":9000}}})");
  }
  const BuiltTokenizer after = build(files);
  CHECK_FALSE(after.is_from_cache);
  CHECK(sample_tokens(after) != before);
}

TEST_CASE_METHOD(CacheFolder, "added_tokens.json is not served from tables that were made without",
                 "[compiled]") {
  // A token that is looked for in normalized text changes the plan for this model.
  tokenizers::ModelFiles files = tokenizers::model_files("sentencepiece_bpe");
  const std::string before = sample_tokens(build(files));
  for (const char* content : {R"({"Tokens":855})", R"({"1234":855})"}) {
    files.sentence_bert_config = {"the same bytes in another file", content};
    files.added_tokens.reset();
    CHECK(sample_tokens(build(files)) == before);
    std::swap(files.added_tokens, files.sentence_bert_config);
    const std::string expected = sample_tokens({tokenizers::load_tokenizer(files), {}, false, {}});
    CHECK(expected != before);
    CHECK(sample_tokens(build(files)) == expected);
    const BuiltTokenizer restored = build(files);
    CHECK(restored.is_from_cache);
    CHECK(sample_tokens(restored) == expected);
  }
}

TEST_CASE_METHOD(CacheFolder, "a damaged, stale or foreign entry is rebuilt", "[compiled]") {
  const tokenizers::ModelFiles files = tokenizers::model_files("byte_bpe");
  const tokenizers::ModelFiles other = tokenizers::model_files("unigram");
  const std::string expected = sample_tokens(build(files));
  std::ignore = build(other);
  const std::string good = bytes_of_file(entry_of(files));

  std::vector<std::string> bad = {"", "text\n", good + "x", bytes_of_file(entry_of(other))};
  bad.push_back("tokserve tables 0" + good.substr(good.find(' ', sizeof "tokserve tables")));
  bad.push_back(good);
  bad.back().replace(good.find(sources::hash_of_files(files)), 64, sources::hash_of_files(other));
  std::mt19937 random(1);
  for (const std::size_t within : {std::size_t{180}, good.size()}) {
    for (int n = 0; n < 10; ++n) {
      bad.push_back(good.substr(0, random() % within));
      ++bad.emplace_back(good)[random() % within];
    }
  }
  for (const std::string& entry : bad) {
    std::ofstream(entry_of(files), std::ios::binary) << entry;
    const BuiltTokenizer rebuilt = build(files);
    REQUIRE_FALSE(rebuilt.is_from_cache);
    REQUIRE(sample_tokens(rebuilt) == expected);
    REQUIRE((bytes_of_file(entry_of(files)) == good));
  }
}

TEST_CASE_METHOD(CacheFolder, "a cache that cannot be written costs only a note", "[compiled]") {
  const tokenizers::ModelFiles files = tokenizers::model_files("wordpiece");
  SECTION("its folder is a file") { folder.write("compiled", ""); }
  SECTION("its entry is a folder") { fs::create_directories(entry_of(files) / "inner"); }
  const BuiltTokenizer built = build(files);
  CHECK(built.tokenizer->family() == "WordPiece");
  CHECK_THAT(built.warnings.at(0), Contains(folder.path().string()));
}

TEST_CASE_METHOD(CacheFolder, "a cache that is turned off is left alone", "[compiled]") {
  settings.compiled_cache = false;
  CHECK_FALSE(build(tokenizers::model_files("wordpiece")).is_from_cache);
  CHECK(fs::is_empty(folder.path()));
}

TEST_CASE_METHOD(CacheFolder, "loads at the same time leave one whole entry", "[compiled]") {
  const tokenizers::ModelFiles files = tokenizers::model_files("byte_bpe");
  std::vector<std::future<std::string>> loads(6);
  for (auto& load : loads)
    load = std::async(std::launch::async, [&] { return sample_tokens(build(files)); });
  const std::string expected = sample_tokens({tokenizers::load_tokenizer(files), {}, false, {}});
  for (auto& load : loads) CHECK(load.get() == expected);
  CHECK(build(files).is_from_cache);
  CHECK(std::distance(fs::directory_iterator(folder.path() / "compiled"), {}) == 1);
}

TEST_CASE_METHOD(CacheFolder, "only our own long unused files are removed", "[compiled]") {
  const tokenizers::ModelFiles used = tokenizers::model_files("wordpiece");
  std::ignore = build(used);
  const std::vector<fs::path> old = {folder.write("compiled/a.tables", ""),
                                     folder.write("compiled/b.unfinished", ""),
                                     folder.write("compiled/notes.txt", ""), entry_of(used)};
  for (const fs::path& path : old) {
    fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::days{31});
  }
  std::ignore = build(used);
  std::ignore = build(tokenizers::model_files("unigram"));
  CHECK_FALSE(fs::exists(old[0]));
  CHECK_FALSE(fs::exists(old[1]));
  CHECK(fs::exists(old[2]));
  CHECK(fs::exists(old[3]));
}

TEST_CASE_METHOD(CacheFolder,
                 "a pin takes the hash of all files or of tokenizer.json, and no other",
                 "[compiled]") {
  const tokenizers::ModelFiles files = tokenizers::model_files("wordpiece");
  for (const std::string& pin :
       {sources::hash_of_files(files), sources::sha256_hex(files.tokenizer.content)}) {
    model.sha256 = pin;
    CHECK_NOTHROW(build(files));
  }
  model.sha256 = sources::sha256_hex("");
  CHECK_THROWS_WITH(build(files),
                    Contains(model.sha256) && Contains(sources::hash_of_files(files)));
}

// If this fails, raise kTablesVersion along with the digest, or users get tables that do not fit.
TEST_CASE("the tables change only with their version", "[compiled]") {
  std::string tables;
  for (const char* base : {"wordpiece", "byte_bpe", "sentencepiece_bpe", "unigram"}) {
    std::ignore = tokenizers::load_tokenizer(
        tokenizers::read_model_files(std::string(TOKSERVE_TEST_DATA "/tokenizers/") + base), {},
        &tables);
  }
  for (const std::string name :
       {"unigram_symbols", "unigram_no_marker", "bpe_symbols", "bpe_no_marker"}) {
    std::ignore = tokenizers::load_tokenizer(
        tokenizers::read_model_files(TOKSERVE_TEST_DATA "/sentencepiece/" + name + ".model"), {},
        &tables);
  }
  for (const tokenizers::Variant& variant : tokenizers::read_variants("models")) {
    std::ignore = tokenizers::load_tokenizer(tokenizers::model_files(variant.base, variant.patch),
                                             {}, &tables);
  }
  CHECK(std::to_string(tokenizers::kTablesVersion) + " " +
            sources::sha256_hex(tables).substr(0, 16) ==
        "8 4afa41da04b59174");
}

}  // namespace tokserve::core
