#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>
#include <string>

#include "tests/serving_support/test_server.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::test {
namespace {

using Json = nlohmann::json;

struct Tokenize {
  // Checks one key of the answer.
  void gives(const std::string& body, const std::string& key, const std::string& expected) {
    INFO(body);
    const Answer answer = client.post("/tokenize", body);
    REQUIRE(answer.status == 200);
    CHECK(Json::parse(answer.body)[key] == Json::parse(expected));
  }
  void gives_ids(const std::string& body, const std::string& ids) { gives(body, "input_ids", ids); }

  void refuses(const std::string& body, const Json& param, const std::string& words) {
    INFO(body);
    const Answer answer = client.post("/tokenize", body);
    REQUIRE(answer.status == 400);
    const Json error = Json::parse(answer.body)["error"];
    CHECK(error["param"] == param);
    CHECK_THAT(error["message"].get<std::string>(), Catch::Contains(words));
  }

  TestServer server;
  Client client{server.port()};
};

TEST_CASE_METHOD(Tokenize, "the answer has the keys asked for and no others", "[tokenize]") {
  CHECK(client.post("/tokenize", kSmallBody).body == kSmallAnswer);
  CHECK(client
            .post("/tokenize", R"({"text": "bs", "text_pair": "\"", "padding": "max_length",
      "max_length": 7, "return_special_tokens_mask": true, "return_offsets_mapping": true,
      "return_tokens": true, "return_word_ids": true, "return_sequence_ids": true,
      "return_length": true, "return_truncated": true, "return_attention_mask": true})")
            .body ==
        R"({"input_ids":[2,5,8,3,10,3,0],"token_type_ids":[0,0,0,0,1,1,0],)"
        R"("attention_mask":[1,1,1,1,1,1,0],"special_tokens_mask":[1,0,0,1,0,1,1],)"
        R"("offset_mapping":[[0,0],[0,1],[1,2],[0,0],[0,1],[0,0],[0,0]],)"
        R"("tokens":["[CLS]","b","##s","[SEP]","\"","[SEP]","[PAD]"],)"
        R"("word_ids":[null,0,0,null,0,null,null],"sequence_ids":[null,0,0,null,1,null,null],)"
        R"("length":[7],"truncated":false})");
  CHECK(client
            .post("/tokenize", R"({"text": "", "add_special_tokens": false,
      "return_attention_mask": false, "return_token_type_ids": false})")
            .body == R"({"input_ids":[]})");
}

TEST_CASE_METHOD(Tokenize, "text takes every shape that transformers takes", "[tokenize]") {
  gives_ids(R"({"text": []})", "[]");
  gives_ids(R"({"text": ["a", "b"]})", "[[2,4,3],[2,5,3]]");
  gives_ids(R"({"text": [["a", "b"], "c"]})", "[[2,4,3,5,3],[2,6,3]]");
  gives_ids(R"({"text": ["a", "b"], "text_pair": ["c", ""]})", "[[2,4,3,6,3],[2,5,3,3]]");
  gives_ids(R"({"text": "a", "text_pair": ""})", "[2,4,3]");

  const std::string words = R"(, "is_split_into_words": true})";
  gives_ids(R"({"text": [])" + words, "[2,3]");
  gives_ids(R"({"text": ["a", "b"], "text_pair": [])" + words, "[2,4,5,3]");
  gives_ids(R"({"text": ["a"], "text_pair": ["b", "c"])" + words, "[2,4,3,5,6,3]");
  gives_ids(R"({"text": [["a", "b"], []])" + words, "[[2,4,5,3],[2,3]]");
  gives_ids(R"({"text": [["a"]], "text_pair": [["b"]])" + words, "[[2,4,3,5,3]]");
  gives_ids(R"({"text": [[["a"], ["b"]]])" + words, "[[2,4,3,5,3]]");
}

TEST_CASE_METHOD(Tokenize, "max_length alone truncates, unless padding is named", "[tokenize]") {
  const std::string request = R"({"text": "a b c", "max_length": 4)";
  gives_ids(request + "}", "[2,4,5,3]");
  gives_ids(request + R"(, "padding": false, "truncation_side": "left"})", "[2,5,6,3]");
  gives_ids(request + R"(, "padding": true})", "[2,4,5,6,3]");
  gives_ids(request + R"(, "padding": "do_not_pad"})", "[2,4,5,6,3]");
  gives_ids(request + R"(, "truncation": false})", "[2,4,5,6,3]");
  gives_ids(R"({"text": "a b c d a b c", "truncation": true})", "[2,4,5,6,7,4,5,3]");
  gives_ids(R"({"text": "a", "max_length": 18446744073709551615})", "[2,4,3]");
}

TEST_CASE_METHOD(Tokenize, "padding follows its side, token and multiple", "[tokenize]") {
  gives_ids(R"({"text": ["a b", ""], "padding": true})", "[[2,4,5,3],[2,3,0,0]]");
  gives_ids(R"({"text": "a", "padding": true, "pad_to_multiple_of": 5, "padding_side": "left",
                "pad_token": "d"})",
            "[7,7,2,4,3]");
  gives_ids(R"({"text": "a", "pad_to_multiple_of": 5})", "[2,4,3]");
}

TEST_CASE_METHOD(Tokenize, "windows become rows, and truncated stays one a text", "[tokenize]") {
  const std::string windows =
      R"(, "max_length": 4, "stride": 1, "return_overflowing_tokens": true,
           "return_truncated": true})";
  gives_ids(R"({"text": "a")" + windows, "[[2,4,3]]");
  gives_ids(R"({"text": "a b c")" + windows, "[[2,4,5,3],[2,5,6,3]]");
  gives(R"({"text": "a b c")" + windows, "truncated", "true");
  gives(R"({"text": ["a b c", "d"])" + windows, "truncated", "[true,false]");
  gives(R"({"text": ["a b c", "d"])" + windows, "overflow_to_sample_mapping", "[0,0,1]");
}

TEST_CASE_METHOD(Tokenize, "offsets come in the unit asked for", "[tokenize]") {
  const std::string request = R"({"text": "😀 é", "add_special_tokens": false,
                                  "return_offsets_mapping": true, "offset_unit": )";
  gives(request + "null}", "offset_mapping", "[[0,1],[2,3]]");
  gives(request + R"("byte"})", "offset_mapping", "[[0,4],[5,7]]");
  gives(request + R"("utf16"})", "offset_mapping", "[[0,2],[3,4]]");
}

TEST_CASE_METHOD(Tokenize, "special tokens may be read as ordinary text", "[tokenize]") {
  gives_ids(R"({"text": "[SEP]"})", "[2,3,3]");
  gives_ids(R"({"text": "[SEP]", "split_special_tokens": true})", "[2,1,1,1,3]");
}

TEST_CASE_METHOD(Tokenize, "a BOM, nulls and escapes are ordinary", "[tokenize]") {
  gives_ids("\xEF\xBB\xBF\r\n{\"text\": \"\\u00e9\", \"model\": null, \"other\": null}", "[2,9,3]");
}

TEST_CASE_METHOD(Tokenize, "an error has one shape", "[tokenize]") {
  CHECK(client.post("/tokenize", R"({"text": "a", "max_length": -1})").body ==
        R"({"error":{"message":"max_length must be a whole number of 0 or more, not -1",)"
        R"("type":"invalid_request_error","param":"max_length","code":400}})");
}

TEST_CASE_METHOD(Tokenize, "a body that is not a JSON object is refused", "[tokenize]") {
  refuses("", nullptr, "empty");
  refuses("[]", nullptr, "not a list");
  refuses(R"({"text": "a"} x)", nullptr, "not valid JSON");
  refuses("{\"text\": \"\xFF\"}", nullptr, "UTF-8");
  refuses(R"({"text": "\ud800"})", nullptr, "surrogate");
  refuses(R"({"text": "\udc00"})", nullptr, "surrogate");
  refuses(R"({"text": "\ud800\u0041"})", nullptr, "surrogate");
  refuses(R"({"text": "\ud800\ud800"})", nullptr, "surrogate");
}

TEST_CASE_METHOD(Tokenize, "a text of the wrong shape is refused by its place", "[tokenize]") {
  refuses("{}", "text", "required");
  refuses(R"({"text": 1})", "text", "a string or a list, not 1");
  refuses(R"({"text": ["a", null]})", "text[1]", "a string, not null");
  refuses(R"({"text": [["a", "b", "c"]]})", "text[0]", "is_split_into_words");
  refuses(R"({"text": "a", "text_pair": ["b"]})", "text_pair", "a string");
  refuses(R"({"text": ["a"], "text_pair": "b"})", "text_pair", "a list");
  refuses(R"({"text": ["a"], "text_pair": []})", "text_pair", "as many rows");
  refuses(R"({"text": [["a", "b"]], "text_pair": ["c"]})", "text[0]", "a string");
  refuses(R"({"text": "a", "is_split_into_words": true})", "text", "a list of words");
  refuses(R"({"text": [["a"], ["b", 2]], "is_split_into_words": true})", "text[1][1]", "a string");
}

TEST_CASE_METHOD(Tokenize, "a bad option is refused by its name", "[tokenize]") {
  const std::string text = R"({"text": "a b", )";
  refuses(text + R"("max_lenght": 8})", "max_lenght", R"(did you mean "max_length")");
  refuses(text + '"' + repeated("x", 5000) + R"(": 8})", nullptr, "unknown field");
  refuses(text + R"("max_length": 8.0})", "max_length", "not 8.0");
  refuses(text + R"("max_length": "8"})", "max_length", "not a string");
  refuses(text + R"("return_length": 1})", "return_length", "true or false");
  refuses(text + R"("truncation": "middle"})", "truncation", R"("only_second" or)");
  refuses(text + R"("model": 3})", "model", "a string");
  refuses(text + R"("add_prefix_space": false})", "add_prefix_space", "ByteLevel");
  refuses(text + R"("padding": true, "pad_token": "e"})", "pad_token", "vocabulary");
  refuses(text + R"("padding": true, "truncation": true, "pad_to_multiple_of": 3})",
          "pad_to_multiple_of", "max_length (8)");
}

TEST_CASE("batches and answers are held to their limits", "[tokenize]") {
  config::Settings settings = test_settings();
  settings.limits.max_batch = 2;
  settings.limits.max_output_tokens = 10;
  const TestServer server(settings);
  CHECK(server.post("/tokenize", R"({"text": ["a b c", "a b c"]})").status == 200);
  CHECK(server.post("/tokenize", R"({"text": ["a b c", "a b c d"]})").status == 400);
  CHECK_THAT(server.post("/tokenize", R"({"text": ["", "", ""]})").body,
             Catch::Contains("--max-batch"));
  CHECK_THAT(server.post("/detokenize", R"({"input_ids": [[], [], []]})").body,
             Catch::Contains("--max-batch"));
}

}  // namespace
}  // namespace tokserve::test
