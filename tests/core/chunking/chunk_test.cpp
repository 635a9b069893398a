#include <catch2/catch.hpp>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "core/loading/build_tokenizer.hpp"
#include "tests/core/chunking/support.hpp"
#include "tests/serving_support/stepwise.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::core {
namespace {

TEST_CASE("a long sentence is cut between lines, else words, else characters", "[chunk]") {
  const auto tiny = test::make_tiny_model();
  const auto bytes = load_family("byte_bpe");
  const auto check_cuts = [](Model& model, std::size_t max_tokens, const Parts& chunks) {
    CHECK(chunk_texts(chunk_request(model, joined(chunks), max_tokens)) == chunks);
  };
  const auto tokens = [&](std::string_view text) { return ids_of(*bytes, text, false).size(); };

  check_cuts(*tiny, 4, {"a! ", "b c\n", "a b c\n", "a b c d ", "a! b!"});
  check_cuts(*tiny, 3, {"abc/abc", "/abc/", "abc"});
  check_cuts(*bytes, tokens("ภาษาไท"), {"ภาษา", "ไทย"});
  check_cuts(*bytes, tokens("🇩🇪🇫"), {"🇩🇪", "🇩🇪"});
  check_cuts(*bytes, tokens("👩\u200D"), {"👩\u200D", "👩"});
}

TEST_CASE("a text without capitals is cut at its full stops before its spaces", "[chunk]") {
  const auto model = test::make_tiny_model();
  const Parts chunks = {"a b. cs. ", "d a b c. ", "a b c d a b ", "c. d a. ", "a cf. b c."};
  CHECK(chunk_texts(chunk_request(*model, joined(chunks), 6)) == chunks);
  CHECK(chunk_texts(chunk_request(*model, "a.\n  b c d", 2)) == Parts{"a.\n", "  b c ", "d"});
}

TEST_CASE("a word that is one unknown token fits, though its start does not", "[chunk]") {
  const auto model = load_family("wordpiece");
  const std::string word = test::repeated("qz", 5000);
  REQUIRE(ids_of(*model, word.substr(0, 90), false).size() > 4);
  CHECK(chunk_texts(chunk_request(*model, word + ". " + word + ". ", 3)) ==
        Parts{word + ". ", word + ". "});
}

TEST_CASE("an overlap gives way to the next sentence, and is never a whole chunk", "[chunk]") {
  const auto model = test::make_tiny_model();
  const auto overlapped = [&](std::string_view text) {
    ChunkRequest request = chunk_request(*model, text, 6);
    request.chunking.overlap_tokens = 4;
    return chunk_texts(request);
  };
  CHECK(overlapped("a! b! c! d!") == Parts{"a! b! c! ", "b! c! d!"});
  CHECK(overlapped("a! b! c! d d d!") == Parts{"a! b! c! ", "c! d d d!"});
  CHECK(overlapped("a! b! c c c c c c c!") ==
        Parts{"a! b! ", "b! c c c c ", "c c c c c c ", "c c c c c!"});
}

TEST_CASE("a large overlap gives way to a word, and to an abbreviation in parts", "[chunk]") {
  const auto model = test::make_tiny_model();
  ChunkRequest request = chunk_request(*model, "a b c d a z. B. c", 6);
  request.chunking.overlap_tokens = 4;
  CHECK(chunk_texts(request) == Parts{"a b c d a ", "a z. B. c"});
}

TEST_CASE("where no sentence fits, an overlap is of words, else of characters", "[chunk]") {
  const auto tiny = test::make_tiny_model();
  const auto bytes = load_family("byte_bpe");
  const auto overlapped = [](Model& model, std::string_view text, std::size_t max_tokens,
                             std::size_t overlap) {
    ChunkRequest request = chunk_request(model, text, max_tokens);
    request.chunking.overlap_tokens = overlap;
    return chunk_texts(request);
  };
  CHECK(overlapped(*tiny, "a b c d a b c d", 4, 2) == Parts{"a b c d ", "c d a b ", "a b c d"});
  CHECK(overlapped(*tiny, "a b c d! A b!", 5, 2) == Parts{"a b c d! ", "d! A b!"});
  CHECK(overlapped(*tiny, "ab\n\nA b c d a", 4, 2) == Parts{"ab\n\n", "A b c d ", "c d a"});

  const std::size_t one = ids_of(*bytes, "𠮷", false).size();
  CHECK(overlapped(*bytes, "𠮷𠮷𠮷𠮷𠮷", 3 * one, one) == Parts{"𠮷𠮷𠮷", "𠮷𠮷𠮷"});
}

TEST_CASE("every chunk of a text without stops overlaps the one before, and goes on", "[chunk]") {
  const auto model = load_family(GENERATE("byte_bpe", "unigram"));
  const std::string unit =
      GENERATE("so we read the text ", "and then\nwe read ", "我们读文本", "qz");
  const std::string text = test::repeated(unit, 60);
  ChunkRequest request = chunk_request(*model, text, 30);
  request.chunking.overlap_tokens = GENERATE(8U, 20U);
  ChunkTask task;
  run_stepwise(task, request);
  const auto& chunks = task.result().chunks;
  REQUIRE(chunks.size() > 1);
  for (std::size_t i = 1; i < chunks.size(); ++i) {
    CAPTURE(unit, i);
    CHECK(chunks[i].bytes.start > chunks[i - 1].bytes.start);
    CHECK(chunks[i].bytes.start < chunks[i - 1].bytes.end);
    CHECK(chunks[i].bytes.end > chunks[i - 1].bytes.end);
  }
}

TEST_CASE("no text is encoded more than a bounded number of times over", "[chunk]") {
  constexpr std::size_t kBytes = 20'000;
  const auto model = load_family(GENERATE("wordpiece", "byte_bpe"));
  const std::size_t max_tokens = GENERATE(1U, 50U, 1'000'000'000U);
  const Parts texts = {test::repeated("a", kBytes),
                       test::repeated(" ", kBytes),
                       test::repeated("\n", kBytes),
                       test::repeated(".", kBytes),
                       test::repeated("Dr. ", kBytes / 4),
                       test::repeated("a\n", kBytes / 2),
                       test::repeated("a. ", kBytes / 3),
                       test::repeated("a", kBytes) + "'b",
                       test::repeated("a ", 1000) + test::repeated(" ", kBytes)};
  for (const std::string& text : texts) {
    CAPTURE(text.substr(0, 8), text.back(), max_tokens);
    ChunkTask task;
    run_stepwise(task, chunk_request(*model, text, max_tokens));
    CHECK(task.result().chunks.back().bytes.end == text.size());
    CHECK(task.encoded_bytes() < 64 * text.size());
  }
}

TEST_CASE("ordinary text is encoded only a few times over", "[chunk]") {
  const auto model = load_family("unigram");
  const std::string text =
      test::repeated("The server reads a text. It is long, and has words. ", 1000);
  ChunkTask task;
  run_stepwise(task, chunk_request(*model, text, 512));
  CHECK(task.encoded_bytes() < 3 * text.size());
}

TEST_CASE("chunking holds no lease between slices, and max_chunks saves the work", "[chunk]") {
  const auto model = test::make_tiny_model();
  const std::string text = test::repeated("A b c. ", 50'000);
  ChunkRequest request = chunk_request(*model, text, 100);
  ChunkTask task;
  const std::size_t all_steps = run_stepwise(task, request);
  request.chunking.max_chunks = 2;
  CHECK(run_stepwise(task, request) < all_steps / 100);

  ThreadCaches caches(kMiB);
  test::Stepwise work(caches, [&](TaskContext& context) { task.run(request, {}, context); });
  for (int slice = 0; slice < 3; ++slice) CHECK_FALSE(work.step());
  CHECK(model->pool().usage().leased == 0);
}

TEST_CASE("a character that fits no chunk is refused, with its place", "[chunk]") {
  const auto model = load_family("byte_bpe");
  ChunkRequest request = chunk_request(*model, "a", 1);
  request.texts.emplace_back("ab𠮷");
  request.is_batch = true;
  CHECK_THROWS_WITH(chunk_texts(request), Catch::Contains("the character at byte 2 of text[1]"));
}

TEST_CASE("the limit on output bounds overlaps and prefixes, with or without tokens", "[chunk]") {
  const auto model = test::make_tiny_model();
  const std::string text = test::repeated("a! ", 100);
  config::Limits limits;
  limits.max_output_tokens = 200;
  ChunkRequest request = chunk_request(*model, text, 10);
  ChunkTask task;
  CHECK_NOTHROW(run_stepwise(task, request, limits));

  request.chunking.overlap_tokens = 2;
  CHECK_THROWS_WITH(run_stepwise(task, request, limits), Catch::Contains("limit of 200 tokens"));
  const std::string spaces(1000, ' ');
  request.chunking.overlap_tokens = 0;
  request.chunking.prefix = spaces;
  CHECK_THROWS_WITH(run_stepwise(task, request, limits), Catch::Contains("limit of 3200 bytes"));
}

TEST_CASE("max_tokens defaults to max_seq_length, else to the model's length", "[chunk]") {
  const auto default_for = [](const std::string& config, const std::string& sentence_config,
                              std::optional<std::size_t> operators = {}) {
    sources::FetchedModel fetched;
    fetched.files.tokenizer = {"tokenizer.json", test::tiny_tokenizer_json()};
    fetched.files.tokenizer_config = {"tokenizer_config.json", config};
    fetched.files.sentence_bert_config = {"sentence_bert_config.json", sentence_config};
    config::ModelSettings settings;
    settings.model_max_length = operators;
    Model model(settings, fetched, build_tokenizer(fetched.files, settings, {}), {});
    ChunkRequest request;
    request.model = &model;
    return plan_chunking(request).max_tokens;
  };
  CHECK(default_for(test::kTinyConfig, R"({"max_seq_length": 5})") == 5);
  CHECK(default_for(test::kTinyConfig, "{}") == 8);
  CHECK(default_for(test::kTinyConfig, "{}", 20) == 20);
  CHECK_THROWS_AS(default_for("{}", "{}"), InputError);
}

}  // namespace
}  // namespace tokserve::core
