// OpenAI's names as sources. Its files are not in the project, so a small one stands in for them.
#include <filesystem>
#include <string>

#include "config/source_address.hpp"
#include "sources/openai_encodings.hpp"
#include "sources/sha256.hpp"
#include "tests/sources/remote.hpp"
#include "tests/support/format_samples.hpp"

namespace tokserve::sources {
namespace {

TEST_CASE("OpenAI's names lead to the encodings that tiktoken gives", "[openai]") {
  const auto [name, encoding, file] = GENERATE(table<std::string, std::string, std::string>({
      {"cl100k_base", "cl100k_base", "cl100k_base"},
      {"gpt-4", "cl100k_base", "cl100k_base"},
      {"gpt-3.5-turbo-0301", "cl100k_base", "cl100k_base"},
      {"ft:gpt-4:org::id", "cl100k_base", "cl100k_base"},
      {"ft:gpt-4o-mini:org::id", "o200k_base", "o200k_base"},
      {"gpt-4.1-mini", "o200k_base", "o200k_base"},
      {"gpt-5.1", "o200k_base", "o200k_base"},
      {"gpt-oss-20b", "o200k_harmony", "o200k_base"},
      {"text-davinci-003", "p50k_base", "p50k_base"},
      {"code-davinci-edit-001", "p50k_edit", "p50k_base"},
      {"ada", "r50k_base", "r50k_base"},
  }));
  const config::SourceAddress address = config::parse_source(name);
  CHECK(address.kind == config::SourceAddress::Kind::kOpenAi);
  CHECK(address.default_name() == name);
  CHECK(address.revision == encoding);
  CHECK(file_of_encoding(encoding).name == file + ".tiktoken");
}

TEST_CASE("a folder, a hub name and a missing file are not taken for OpenAI's", "[openai]") {
  struct WorkingFolder : test::TempFolder {
    std::filesystem::path before = std::filesystem::current_path();
    WorkingFolder() { std::filesystem::current_path(path()); }
    ~WorkingFolder() { std::filesystem::current_path(before); }
  } folder;
  folder.write("gpt-4o/tokenizer.json", "{}");
  for (const char* name :
       {"gpt-4o", "gpt2", "gpt2-large", "openai/gpt-oss-20b", "gpt-5/a", "gpt-5@main",
        "gpt-oss-20b.gguf", "gpt-oss-20b.GGUF", "gpt-5-vocab.txt", "gpt-4-tokenizer.json", "o2"}) {
    INFO(name);
    CHECK(config::parse_source(name).kind != config::SourceAddress::Kind::kOpenAi);
  }
}

struct Published : Remote {
  test::FormatSample sample = test::sample_named("small.tiktoken");
  std::string hash = sha256_hex(sample.content);
  test::TempFolder theirs;

  [[nodiscard]] bool loads() const {
    HttpClient client(options.environment, nullptr);
    const FetchedModel model =
        fetch_published_file({"small.tiktoken", hash, "key"},
                             {.source = "small", .rank_file = sample.rank_file}, options, client);
    return model.files.tokenizer.content == sample.content && model.warnings.empty();
  }
};

TEST_CASE_METHOD(Published, "an encoding is downloaded once, and only its own bytes are taken",
                 "[openai]") {
  server.answer_once("/small.tiktoken", {200, sample.content.substr(1)});
  server.answer("/small.tiktoken", {200, sample.content});
  CHECK(loads());
  CHECK(server.take_requests().size() == 2);
  CHECK(loads());
  CHECK(server.take_requests().empty());

  cache.write("tiktoken/snapshots/sha256-" + hash + "/small.tiktoken", "YQ== 0\n");
  CHECK(loads());
  CHECK(server.take_requests().size() == 1);
}

TEST_CASE_METHOD(Published, "tiktoken's cache is read wherever tiktoken has it", "[openai]") {
  const std::string variable = GENERATE("TIKTOKEN_CACHE_DIR", "DATA_GYM_CACHE_DIR", "TMPDIR");
  options.environment.variables.erase("TIKTOKEN_CACHE_DIR");
  set(variable, theirs.path());
  set("HF_HUB_OFFLINE", "1");
  const std::string name = variable == "TMPDIR" ? "data-gym-cache/key" : "key";
  theirs.write(name, sample.content + "\n");
  CHECK_THROWS_WITH(loads(), Contains("HF_HUB_OFFLINE") && Contains(name));
  theirs.write(name, sample.content);
  CHECK(loads());
  CHECK(std::filesystem::is_empty(cache.path()));

  // After a pull, our cache stands alone.
  options.must_fill_cache = true;
  CHECK(loads());
  std::filesystem::remove(theirs.path() / name);
  CHECK(loads());
  CHECK(server.take_requests().empty());
}

TEST_CASE_METHOD(Remote, "another file under an encoding's name is refused", "[openai]") {
  server.answer("/o200k_base.tiktoken", {200, test::sample_named("small.tiktoken").content});
  CHECK_THROWS_WITH(fetch("gpt-4o"),
                    Contains("gpt-4o cannot be downloaded") && Contains("sha256 446a9538"));
  CHECK(std::filesystem::is_empty(cache.path()));
}

}  // namespace
}  // namespace tokserve::sources
