#include <catch2/catch.hpp>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "tests/bulk/workbench.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::bulk {
namespace {

using Catch::Contains;

// A turn is [CLS], c for the assistant or d for any other, its text, and [SEP].
constexpr const char* kTurnsTemplate =
    "{% for tool in tools or [] %}{{ tool.name }} {% endfor %}{{ mood }}"
    "{% for m in messages %}[CLS]{{ 'c' if m.role == 'assistant' else 'd' }}\n\n{{ m.content "
    "}}[SEP]"
    "{% endfor %}{% if add_generation_prompt %}[CLS]c\n\n{% endif %}";
constexpr const char* kExchange =
    R"([{"role":"user","content":"a"},{"role":"assistant","content":"b"}])";
constexpr const char* kExchangeRow =
    R"({"input_ids":[2,7,4,3,2,6,5,3],"labels":[-100,-100,-100,-100,-100,-100,5,3]})"
    "\n";

// Its scripts have `$chat`, which encodes the conversations of the field "messages".
struct ChatBench : Workbench {
  ChatBench() { write("turns.jinja", kTurnsTemplate); }

  static std::string with_chat(const std::string& script) {
    return "chat='encode --conversation-field messages --chat-template turns.jinja "
           "--no-return-attention-mask --no-return-token-type-ids'\n" +
           script;
  }
  static std::string line_of(const std::string& messages, const std::string& more = "") {
    return R"({"messages":)" + messages + more + "}\n";
  }
};

TEST_CASE_METHOD(ChatBench, "a conversation gets labels from any kind of file", "[conversations]") {
  const auto [name, content] = GENERATE(table<std::string, std::string>({
      {"in.jsonl", line_of(kExchange)},
      {"in.jsonl", line_of(kExchange, R"(,"tools":null,"system":NaN,"chat_template_kwargs":"")")},
      {"in.json", R"([{"messages":[{"from":"human","value":"a"},{"from":"gpt","value":"b"}]}])"},
      {"in.csv",
       "tools,Messages\r\n"
       R"(,"[{""role"":""user"",""content"":""a""},{""from"":""gpt"",""value"":""b""}]")"},
      {"in.tsv", std::string("id\tmessages\n7\t") + kExchange},
  }));
  write(name, content);
  CHECK(output_of(with_chat("$chat " + name)) == kExchangeRow);
  CHECK(output_of(with_chat("$chat < " + name)) == kExchangeRow);
}

TEST_CASE_METHOD(ChatBench, "a record's own fields beat the flags", "[conversations]") {
  const std::string user = R"([{"role":"user","content":"a"}])";
  write("in.jsonl", line_of(user) + line_of(user, R"(,"tools":"[{\"name\":\"b\"}]","system":"b")") +
                        line_of(user, R"(,"chat_template_kwargs":{"mood":"d"})"));
  CHECK(output_of(with_chat(R"($chat --no-return-labels --add-generation-prompt in.jsonl \
      --tools '[{"name":"a"}]' --chat-template-kwargs '{"mood":"c"}')")) ==
        "{\"input_ids\":[4,6,2,7,4,3,2,6]}\n"
        "{\"input_ids\":[5,6,2,7,5,3,2,7,4,3,2,6]}\n"
        "{\"input_ids\":[4,7,2,7,4,3,2,6]}\n");
  const ShellResult renamed = run(with_chat(
      "$chat --format counts --tools-field functions --system-field '' in.jsonl | sed -n 2p"));
  CHECK(renamed.out == "{\"count\":4}\n");
  CHECK_THAT(renamed.err, Contains(R"(no record had the "functions" that --tools-field names)"));
}

TEST_CASE_METHOD(ChatBench, "labels lie beside the ids as an array", "[conversations]") {
  write("in.jsonl", line_of(kExchange));
  output_of(with_chat(
      "$chat --padding max_length --max-length 9 --pad-token '[PAD]' --output ids.npy in.jsonl"));
  const std::string file = read("ids.labels.npy");
  std::vector<std::int32_t> labels(9);
  const std::size_t bytes = labels.size() * sizeof(std::int32_t);
  std::memcpy(labels.data(), file.data() + file.size() - bytes, bytes);
  CHECK_THAT(file, Contains("(1, 9"));
  CHECK(labels == std::vector<std::int32_t>{-100, -100, -100, -100, -100, -100, 5, 3, -100});
}

TEST_CASE_METHOD(ChatBench, "the closing line counts the rows without a label", "[conversations]") {
  const std::string late =
      R"([{"role":"user","content":"a a a a"},{"role":"assistant","content":"b"}])";
  const std::string lengthy =
      R"([{"role":"user","content":"a"},{"role":"assistant","content":"b b b"}])";
  write("in.jsonl", line_of(kExchange) + line_of(late) + line_of(late) + line_of(lengthy) +
                        line_of(R"([{"role":"user","content":"a a a a a a a"}])"));
  CHECK_THAT(run(with_chat("$chat --max-length 8 in.jsonl")).err,
             Contains("; truncated 4 records, which left 2 without a label; 1 record had no "
                      "assistant turn to label"));
  CHECK_THAT(run(with_chat("$chat --max-length 8 --return-overflowing-tokens in.jsonl")).err,
             Contains("; truncated 4 records; 1 record had no"));
}

TEST_CASE_METHOD(ChatBench, "rows do not depend on the workers or the blocks", "[conversations]") {
  write("in.jsonl", test::repeated(line_of(kExchange), 500));
  CHECK(output_of(with_chat("$chat --workers 3 --block-bytes 300 in.jsonl")) ==
        test::repeated(kExchangeRow, 500));
}

TEST_CASE_METHOD(ChatBench, "a bad conversation is named by its file and row", "[conversations]") {
  write("in.jsonl", line_of(kExchange) + line_of(R"([{"from":"gpt"}])") + line_of(kExchange));
  CHECK_THAT(error_of(with_chat("$chat in.jsonl")),
             Contains("in.jsonl:2: messages[0] has no value"));
  CHECK(output_of(with_chat("$chat --on-error skip in.jsonl")) == test::repeated(kExchangeRow, 2));
}

TEST_CASE_METHOD(ChatBench, "a model without a template stops any run", "[conversations]") {
  write("in.jsonl", line_of(kExchange));
  CHECK_THAT(error_of("encode --conversation-field messages --on-error skip in.jsonl"),
             Contains("--chat-template") && !Contains("skipped"));
}

TEST_CASE_METHOD(ChatBench, "conversations without their flag get its name", "[conversations]") {
  write("in.jsonl", line_of(kExchange));
  write("in.csv",
        "id,messages\n"
        R"(1,"[{""role"":""user"",""content"":""a""}]")");
  const std::string script = GENERATE("encode in.jsonl", "encode --field messages in.jsonl",
                                      "encode in.csv", "encode < in.csv");
  CHECK_THAT(error_of(script), Contains(R"(--conversation-field "messages")"));
}

TEST_CASE_METHOD(ChatBench, "flags that do not go together are refused", "[conversations]") {
  write("in.jsonl", line_of(kExchange));
  const auto [script, message] = GENERATE(table<std::string, std::string>({
      {"encode --return-labels", "--return-labels needs --conversation-field"},
      {"encode --tools-field t", "--tools-field needs --conversation-field"},
      {"$chat --field text", "takes no --field"},
      {"$chat --chat-template-kwargs '[1]'", "--chat-template-kwargs must be an object"},
      {"$chat --tools '{'", "--tools must be valid JSON"},
  }));
  CHECK_THAT(error_of(with_chat(script + " in.jsonl")), Contains(message));
}

TEST_CASE_METHOD(ChatBench, "labels that no trainer reads get a warning", "[conversations]") {
  write("in.jsonl", line_of(kExchange));
  const std::string script =
      "$chat in.jsonl --output o --format " + std::string(GENERATE("megatron", "datatrove"));
  CHECK_THAT(run(with_chat(script)).err, Contains("read no labels"));
  CHECK_THAT(run(with_chat(script + " --no-return-labels")).err, !Contains("warning"));
}

TEST_CASE_METHOD(ChatBench, "only an earlier run's labels go with its ids", "[conversations]") {
  write("in.jsonl", line_of(kExchange));
  const std::string unlabelled = with_chat("$chat --no-return-labels --output o.npy in.jsonl; ls");
  output_of(with_chat("$chat --output o.npy in.jsonl"));
  CHECK_THAT(output_of(unlabelled), !Contains("o.labels.npy"));
  output_of("cp o.bounds.npy o.labels.npy");
  CHECK_THAT(output_of(unlabelled), Contains("o.labels.npy"));
}

}  // namespace
}  // namespace tokserve::bulk
