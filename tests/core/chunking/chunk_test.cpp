#include <catch2/catch.hpp>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "core/chunking/break_list.hpp"
#include "core/loading/build_tokenizer.hpp"
#include "tests/core/chunking/support.hpp"
#include "tests/serving_support/stepwise.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::core {
namespace {

using Parts = std::vector<std::string>;

Parts split_at(BreakKind kind, std::string_view text) {
  BreakList breaks(kind);
  breaks.start(text);
  Parts parts;
  for (std::size_t at = 0; at < text.size(); at += parts.back().size()) {
    while (!breaks.prepare(at, text.size() + 1)) {
    }
    parts.emplace_back(text.substr(at, breaks.nearest(at, at, text.size() + 1).value() - at));
  }
  return parts;
}

std::string joined(const Parts& parts) {
  std::string text;
  for (const std::string& part : parts) text += part;
  return text;
}

TEST_CASE("a blank line ends a sentence; a lone newline or an abbreviation does not", "[chunk]") {
  const Parts sentences = GENERATE(
      Parts{"One. ", "Two!  ", "Three?\n", "Four"},
      Parts{"A title\n\n", "one line\nAnother line\r\nA third\r\n \r\n", "  indented\r\r", "end"},
      Parts{"One\u2028Line\u0085Only\u2029", "next"},
      Parts{"Ask Dr. Who, Mrs. Smith or (Prof. X. Ray). ", "See Dr.\nNo and Dr.  Oz."},
      Parts{"Call the Dr.\n\n", "Now."},
      Parts{"It was NASA. ", "It has an API. ", "It is in the U.S. Army."},
      Parts{"See a.org/b?q=1 if x != y! ", "Done."},
      Parts{"He said \"Stop.\" ", "Pi is 3.14 etc. and so on."},
      Parts{"Это ул. Мира. ", "你好。", "これは何？", "यह है। ", "هل هذا؟ ", "Yes"});
  CHECK(split_at(BreakKind::kSentence, joined(sentences)) == sentences);
}

TEST_CASE("initials end no sentence, but words that look like them do", "[chunk]") {
  const Parts sentences = GENERATE(
      Parts{"Read J.R.R. Tolkien, J.-P. Sartre and 'T. Mann'. ", "Or А.С. Пушкин."},
      Parts{"It is 25 °C. ", "It does I/O. ", "It has USB-C. ", "DON'T. ", "Ask AT&T. ", "Done."},
      Parts{"It is OK. ", "Ask Joe. ", "It is in Go. ", "It runs on a PC. ", "Done."});
  CHECK(split_at(BreakKind::kSentence, joined(sentences)) == sentences);
}

TEST_CASE("quotes, footnotes and the marks of lists stay with their sentences", "[chunk]") {
  const Parts sentences = GENERATE(
      Parts{"\"Stop!\" he said. ", "“Why?” ", "She left (at last!) and ran. ", "Go! ", "now"},
      Parts{"他走了。", "「你好吗？」", "“走吧。”", "（好。）", "《书》在这里。"},
      Parts{"« Partons. » ", "« Non\u00A0!\u00A0» dit-il. ", "Er ging. ", "»Halt.« ", "„Ja.“ ",
            "So."},
      Parts{"It fell.[1] ", "He said \"so.\"[2][34] ", "**It rose.** ", "Use a.[i] or x.*y.["},
      Parts{"- One.\r\n", "- Two. ", "More.\n  ", "— Три! — сказал он."},
      Parts{"1. Open it.\n", "2. Do so:\r\n 10. Close it\n\n", "3. He was\n42. ", "See p. 12. ",
            "End"});
  CHECK(split_at(BreakKind::kSentence, joined(sentences)) == sentences);
}

TEST_CASE("a sentence ends in the same place wherever it stands in a long text", "[chunk]") {
  const Parts tail = {"Dr. Who\r\nWaits 😀.\" ",
                      "So etc. 12 more\r\n\r\n",
                      "Gap." + std::string(600, ' '),
                      "好。",
                      "「好。」",
                      "Why? ",
                      "42. ",
                      "So.[1]\n",
                      "- A list.\n",
                      "2. End"};
  for (std::size_t before = 3400; before < 4110; ++before) {
    Parts sentences = tail;
    sentences.insert(sentences.begin(), std::string(before, 'x') + ". ");
    REQUIRE(split_at(BreakKind::kSentence, joined(sentences)) == sentences);
  }
}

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
  const Parts chunks = {"a b. c. ", "d a b c. ", "a b c d a b ", "c. d a. ", "a cf. b c."};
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
  CHECK(overlapped("a! b! c c c c c c c!") == Parts{"a! b! ", "b! c c c c ", "c c c!"});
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
