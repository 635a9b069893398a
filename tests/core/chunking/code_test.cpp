#include <catch2/catch.hpp>
#include <string>

#include "core/chunking/code_outline.hpp"
#include "tests/core/chunking/support.hpp"
#include "tests/serving_support/stepwise.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::core {
namespace {

Parts top_level_blocks(const std::string& text) {
  Outline outline;
  ThreadCaches caches(kMiB);
  test::Stepwise(caches, [&](TaskContext& context) {
    read_code_outline(text, context, outline);
  }).run_to_end();
  Parts blocks;
  for (const Offset block : outline.whole_blocks) {
    if (outline.rank_at(block.start) == kPoorLineRank) continue;  // It lacks its comments.
    blocks.push_back(text.substr(block.start, outline.break_from(block.end) - block.start));
  }
  return blocks;
}

TEST_CASE("a top-level block has its comments, decorators and closing lines", "[code]") {
  const Parts blocks = GENERATE(
      Parts{"import os\n",
            "# Why.\n@route(\n    '/',\n)\n@cached\ndef f(\n    a,\n):\n\n    pass\n\n",
            "if a:\n    b\n\n# Or.\nelse:\n    c\n", "end = 1"},
      Parts{"/*\nIt's {\n\n*/\nstatic int\nf(void)\n{\nout:\n\n#if A\n  a;\n#endif\n}\n",
            "#define B \\\n  1\n\n", "template <class T>\nstruct S {\n public:\n\n};\n"},
      Parts{"\uFEFF// a\r\nfunc f() {\r\n\treturn\r\n\r\n}\r\n\r\n", "var (\r\n\ta = 1\r\n)\r\n"},
      Parts{"#[test]\nfn f<'a>(x: &'a str) {\n    '{';\n}\n", "[Fact]\nvoid G() {}\n"},
      Parts{"def f\n  a\n\nrescue\n  b\nend\n", "for a in b/*\ndo\n  c\ndone\n", "d\n"});
  CHECK(top_level_blocks(joined(blocks)) == blocks);
}

TEST_CASE("strings and comments neither open nor begin a block", "[code]") {
  const Parts blocks = GENERATE(
      Parts{"a = \"\"\"\n\ndef b():\n\"\"\"\n", "c = `\n\n}\n`\n", "d = \"\\\"(\"  # (\n", "e\n"},
      Parts{"def f():\n    g(a // 2)\n\n# h()\n    i()\n", "j = 1\n"},
      Parts{"function f() {\n  /[(]/.test(a);\n}\n", "g();\n"});
  CHECK(top_level_blocks(joined(blocks)) == blocks);
}

TEST_CASE("code is cut at top-level blocks, then blank lines, then lines", "[code]") {
  const auto model = test::make_tiny_model();
  const auto check_cuts = [&](std::size_t max_tokens, const Parts& chunks) {
    CHECK(chunk_texts(chunk_request(*model, joined(chunks), max_tokens, ChunkFormat::kCode)) ==
          chunks);
  };
  check_cuts(8, {"a:\n  b\n\n", "c:\n  a\n\n  b c d\n"});
  check_cuts(8, {"a:\n  b:\n    c\n\n", "  d:\n    a\n\n    b c\n"});
  check_cuts(6, {"a {\n  b c\n", "  d a\n}\n"});
  check_cuts(6, {"a:\n  b\n", "  # c\n  d a b\n"});
  check_cuts(7, {"# a\n# b\n", "@c\nd:\n  a\n\n  b c\n"});
  check_cuts(7, {"/* a\nb */\n", "d:\n  a\n\n  b c\n"});
  check_cuts(5, {"# a\nd:\n  a\n\n", "  b c d\n"});
  check_cuts(4, {"a! B c ", "d\n"});
}

}  // namespace
}  // namespace tokserve::core
