#include <catch2/catch.hpp>
#include <string>
#include <vector>

#include "tests/core/chunking/support.hpp"
#include "tests/serving_support/tiny_model.hpp"

// To the tiny model each word and each mark is one token.
namespace tokserve::core {
namespace {

void check_markdown(std::size_t max_tokens, const Parts& chunks) {
  const auto model = test::make_tiny_model();
  const std::string text = joined(chunks);
  CHECK(chunk_texts(chunk_request(*model, text, max_tokens, ChunkFormat::kMarkdown)) == chunks);
}

std::vector<Parts> heading_paths(const std::string& text, std::size_t max_tokens) {
  const auto model = test::make_tiny_model();
  const ChunkRequest request = chunk_request(*model, text, max_tokens, ChunkFormat::kMarkdown);
  ChunkTask task;
  run_stepwise(task, request);
  std::vector<Parts> paths;
  task.result().for_each_chunk(request, 0, [&](const ChunkView& chunk) {
    paths.emplace_back(chunk.headings->begin(), chunk.headings->end());
  });
  return paths;
}

// Of a long paragraph that follows the text.
Parts path_after(const std::string& text) {
  return heading_paths(text + "\n\n" + test::repeated("a ", 2000), 1000).back();
}

TEST_CASE("Markdown is cut at higher headings first, then blocks, then sentences", "[markdown]") {
  check_markdown(12, {"# a\nb\n## c\nd\n", "# a\nb\n## c\nd\n"});
  check_markdown(9, {"# a\nb c\n\n", "## a\nb\n\nc\n\nd d\n"});
  check_markdown(8, {"a! b!\n\n", "c! d! a!\n\n", "a! b! c! d! ", "a!\n\nb\n"});
}

TEST_CASE("small sections share a chunk, also with one that must be cut", "[markdown]") {
  check_markdown(9, {"# a\nb\n# a\nb\n# a\nb\n", "# a\nb\n"});
  const std::string paragraph = "a b c d a b\n\n";
  check_markdown(20, {"# a\nb\n# c\n" + paragraph + paragraph, paragraph + paragraph});
  check_markdown(20, {"# a\nb\n", "# c\n" + paragraph + paragraph + paragraph});
}

TEST_CASE("a fence, table or list item that fits stays whole", "[markdown]") {
  check_markdown(10, {"a b c\n\n", "```\n# a\n\nb\n```\n"});
  check_markdown(12, {"a b c\n", "a | b\n-|-\nc | d\nc | d\n"});
  check_markdown(7, {"- a b\n", "- c\n\n  d\n  - a\n"});
  check_markdown(12, {"> a b c\n>\n", "> ~~~\n> a\n> ~~~\n"});
  check_markdown(9, {"- a b\n\n", "  ```\n  a\n\n  b\n  ```\n"});
}

TEST_CASE("a fence or table that is too long is cut at lines, but not next to its ends",
          "[markdown]") {
  check_markdown(9, {"```\na! B\na! B\n", "a! B\na! B\n", "a! B\n```\n"});
  check_markdown(10, {"a | b\n-|-\nc | d\n", "c | d\nc! D | a\n"});
}

TEST_CASE("a block stays whole even if the blank lines after it do not fit", "[markdown]") {
  const auto model = load_family("byte_bpe");
  const std::string fence = "```\nthe server\nreads a text\n```";
  const std::string text = fence + "\n\nThe end.";
  const std::size_t size = ids_of(*model, fence, false).size();
  CHECK(chunk_texts(chunk_request(*model, text, size, ChunkFormat::kMarkdown)) ==
        Parts{fence, "\n\nThe end."});
  CHECK(chunk_texts(chunk_request(*model, fence + "\n\n" + fence, size, ChunkFormat::kMarkdown)) ==
        Parts{fence, "\n\n", fence});
}

TEST_CASE("a chunk does not end on a heading", "[markdown]") {
  check_markdown(9, {"a b c\n\n", "# a\n## b\n\nc d\n"});
  check_markdown(6, {"# a\n\nb! c! ", "d!\n"});
  check_markdown(4, {"# a\n\nb c ", "d\n"});
  check_markdown(9, {"a b c d\n\n", "a\n===\n- b\n- c\n", "- d\n"});
  check_markdown(7, {"> a b\n", "> # c\n> d\n"});
}

TEST_CASE("a block that fits only without its heading is cut", "[markdown]") {
  check_markdown(8, {"a\n\n", "# a\n```\nb\n", "c\n```\n"});
  check_markdown(5, {"# a\n- b! ", "c!\n"});
}

TEST_CASE("a heading that ends a list item stays with what follows it", "[markdown]") {
  check_markdown(7, {"- a b\n", "- c\n  # d\n- a\n"});
  check_markdown(6, {"- a b\n", "  # c\n- d a\n"});
  check_markdown(5, {"- # a\n\nb c ", "d a\n"});
}

TEST_CASE("a heading ends a chunk only where nothing can follow it", "[markdown]") {
  check_markdown(4, {"# a\n# b\n", "# c\nd\n"});
  check_markdown(8, {"a\n\n# b\n"});
}

TEST_CASE("each chunk has the headings above its first text", "[markdown]") {
  CHECK(heading_paths("a b c d\n# A\n### B\nc\n## C\nd a b\n# D\nd a b\n", 7) ==
        std::vector<Parts>{{}, {"A", "B"}, {"A", "C"}, {"D"}});
  CHECK(heading_paths("# A\nb\n# B\nc", 100) == std::vector<Parts>{{"A"}});
}

TEST_CASE("headings are those of CommonMark, outside quotes and lists", "[markdown]") {
  CHECK(path_after("\uFEFF# A #\r\n\r\nB\r\n  `c`\r\n---\r\n") == Parts{"A", "B `c`"});
  CHECK(path_after("A\r===\r  ## C#\r###\r") == Parts{"A", "C#", ""});
  CHECK(path_after("[a]: b\nA\n=") == Parts{"A"});
  CHECK(path_after("---\n\n# A\n---") == Parts{"A"});
  CHECK(path_after("---\n# A") == Parts{"A"});
  CHECK(path_after("<!--" + std::string(100'000, '-') + ">\n# A") == Parts{"A"});
  CHECK(path_after("# " + test::repeated("文", 400)) == Parts{test::repeated("文", 341)});

  const std::string text = GENERATE(
      "#a", "    # a", "```\n# a\n```", "~~~\n```\n# a", "> # a", "- # a", "<!--\n\n# a\n-->",
      "<div>\n# a\n</div>", "---\n# a\nb: c\n---", "\uFEFF---\r\nb: c\r\n---\r\n", "+++\n# a\n+++",
      "a | b\n-|-\nc | d\n---", "[a]: b\n---", "- a\n---");
  CAPTURE(text);
  CHECK(path_after(text).empty());
}

TEST_CASE("an overlap begins inside a block that was kept whole only if it must", "[markdown]") {
  const auto model = test::make_tiny_model();
  const auto overlapped = [&](std::string_view text) {
    ChunkRequest request = chunk_request(*model, text, 10, ChunkFormat::kMarkdown);
    request.chunking.overlap_tokens = 4;
    return chunk_texts(request);
  };
  CHECK(overlapped("```\na\nb\n```\nc d a") == Parts{"```\na\nb\n```\n", "b\n```\nc d a"});
  CHECK(overlapped("```\na b\n```\nc d a") == Parts{"```\na b\n```\n", "b\n```\nc d a"});
  CHECK(overlapped("- a b c d a b\n- c d a") == Parts{"- a b c d a b\n", "c d a b\n- c d a"});
  CHECK(overlapped("- a! b! c!\n\nd\n\na b c") == Parts{"- a! b! c!\n\nd\n\n", "d\n\na b c"});
  CHECK(overlapped("a b c d\n\n```\na\nb\n```") == Parts{"a b c d\n\n", "c d\n\n```\na\nb\n```"});
  CHECK(overlapped("```\na b c\nd a b\nc d\nb\n```") ==
        Parts{"```\na b c\nd a b\n", "d a b\nc d\nb\n```"});
}

TEST_CASE("no Markdown or code takes more than linear work and memory", "[markdown][code]") {
  constexpr std::size_t kBytes = 12'000;
  const auto model = load_family("byte_bpe");
  const ChunkFormat format = GENERATE(ChunkFormat::kMarkdown, ChunkFormat::kCode);
  const std::size_t max_tokens = GENERATE(8U, 200U);
  for (const std::string unit :
       {">", "- ", "#\n", "\n", "a\n", "# a ", "[a]: b\n", "|-\n", "```\n", "(", "> - a\n"}) {
    CAPTURE(unit, max_tokens);
    const std::string text = test::repeated(unit, kBytes / unit.size()) + "a";
    ChunkTask task;
    run_stepwise(task, chunk_request(*model, text, max_tokens, format));
    CHECK(task.result().chunks.back().bytes.end == text.size());
    CHECK(task.encoded_bytes() < 64 * text.size());
    CHECK(task.allocated_bytes() < 200 * text.size());
  }
}

TEST_CASE("an ordinary manual is encoded only a few times over", "[markdown]") {
  const auto model = load_family("unigram");
  std::string text;
  for (std::size_t i = 0; i < 200; ++i) {
    text += std::string(2 + i % 2, '#') + " A part\n\n" +
            test::repeated("The server reads a text.\n\n```\nrun it\n```\n\n", 1 + i * 7 % 13);
  }
  ChunkTask task;
  run_stepwise(task, chunk_request(*model, text, 512, ChunkFormat::kMarkdown));
  CHECK(task.encoded_bytes() < 3 * text.size());
}

TEST_CASE("reading an outline pauses, and its memory is counted", "[markdown][code]") {
  const auto model = test::make_tiny_model();
  const std::string text = test::repeated("- a\n", 50'000);
  ChunkRequest request =
      chunk_request(*model, text, 10, GENERATE(ChunkFormat::kMarkdown, ChunkFormat::kCode));
  request.chunking.max_chunks = 1;
  ChunkTask task;
  CHECK(run_stepwise(task, request) > text.size() / 5000);
  CHECK(task.allocated_bytes() > 3 * text.size());
}

}  // namespace
}  // namespace tokserve::core
