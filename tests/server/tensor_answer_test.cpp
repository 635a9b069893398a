#include <catch2/catch.hpp>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "tests/serving_support/test_server.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::test {
namespace {

using Json = nlohmann::json;
using Numbers = std::vector<std::int64_t>;

constexpr std::string_view kAcceptTensors = "Accept: application/x-safetensors\r\n";

template <typename T>
Numbers unpack(std::string_view bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!bytes.empty()) std::memcpy(values.data(), bytes.data(), bytes.size());
  return {values.begin(), values.end()};
}

// The values of each tensor by its name. It checks the layout on the way.
Json read_tensors(std::string_view file) {
  const auto header_bytes = static_cast<std::size_t>(unpack<std::int64_t>(file.substr(0, 8))[0]);
  const auto header = nlohmann::ordered_json::parse(file.substr(8, header_bytes));
  const std::string_view data = file.substr(8 + header_bytes);
  CHECK(header_bytes % 8 == 0);

  Json tensors;
  std::size_t end = 0;
  for (const auto& [name, tensor] : header.items()) {
    const std::size_t begin = end;
    CHECK(tensor["data_offsets"][0] == begin);
    end = tensor["data_offsets"][1];
    const std::string_view bytes = data.substr(begin, end - begin);
    const bool is_wide = tensor["dtype"] == "I32";
    CHECK((!is_wide || begin % 4 == 0));
    const Numbers values = is_wide ? unpack<std::int32_t>(bytes) : unpack<std::int8_t>(bytes);
    const std::vector<std::size_t> shape = tensor["shape"];
    CHECK(shape == (name == "offset_mapping" ? std::vector<std::size_t>{values.size() / 2, 2}
                                             : std::vector<std::size_t>{values.size()}));
    tensors[name] = values;
  }
  CHECK(end == data.size());
  return tensors;
}

void flatten(const Json& value, Numbers& numbers) {
  if (value.is_array()) {
    for (const Json& element : value) flatten(element, numbers);
  } else if (value.is_boolean()) {
    numbers.push_back(value == true ? 1 : 0);
  } else {
    numbers.push_back(value.is_null() ? -1 : value.get<std::int64_t>());
  }
}

Json flattened(Json answer) {
  for (Json& value : answer) {
    Numbers numbers;
    flatten(value, numbers);
    value = numbers;
  }
  return answer;
}

TEST_CASE("tensors hold what the JSON answer holds, row after row", "[tensors]") {
  const TestServer server;
  // So long that a step ends inside a row, and that the answer is sent in parts.
  const std::string long_text = repeated("a bs é ", 40'000);
  Json request = GENERATE_REF(values<Json>({
      {{"text", "a 😀 bs"}},
      {{"text", ""}, {"add_special_tokens", false}},
      {{"text", Json::array()}},
      {{"text", {"a", "", "b c d"}}, {"padding", true}, {"padding_side", "left"}},
      {{"text", "a"}, {"text_pair", "bs 😀 c"}, {"offset_unit", "utf16"}},
      {{"text", {"a b c d a b", "c", "d d d d"}},
       {"max_length", 5},
       {"stride", 1},
       {"return_overflowing_tokens", true}},
      {{"text", {long_text, "a"}}, {"padding", true}},
  }));
  for (const char* key : {"special_tokens_mask", "offsets_mapping", "word_ids", "sequence_ids",
                          "truncated", "length"}) {
    request[std::string("return_") + key] = true;
  }
  INFO(request.dump().substr(0, 400));

  Client client(server.port());
  Answer tensors = client.post("/tokenize", request.dump(), kAcceptTensors);
  Answer json = client.post("/tokenize", request.dump());
  CHECK(tensors.headers["Content-Type"] == "application/x-safetensors");
  CHECK(json.headers["Content-Type"] == "application/json");
  CHECK(bool(read_tensors(tensors.body) == flattened(Json::parse(json.body))));
}

TEST_CASE("tensors always say how long their rows are", "[tensors]") {
  const TestServer server;
  const Answer answer =
      Client(server.port())
          .post("/tokenize", R"({"text": ["a", "b c"], "return_token_type_ids": false})",
                kAcceptTensors);
  CHECK(read_tensors(answer.body) == Json::parse(R"({"input_ids": [2,4,3,2,5,6,3],
    "attention_mask": [1,1,1,1,1,1,1], "length": [3,4]})"));
}

TEST_CASE("strings cannot be had as tensors, and errors stay JSON", "[tensors]") {
  const TestServer server;
  const auto [body, param] = GENERATE(table<std::string, std::string>({
      {R"({"text": "a", "return_tokens": true})", "return_tokens"},
      {R"({"conversation": [{"role": "user", "content": "a"}], "return_text": true})",
       "return_text"},
      {R"({"text": 7})", "text"},
  }));
  Answer answer = Client(server.port()).post("/tokenize", body, kAcceptTensors);
  CHECK(answer.status == 400);
  CHECK(answer.headers["Content-Type"] == "application/json");
  CHECK(Json::parse(answer.body)["error"]["param"] == param);
}

TEST_CASE("only a request that names the type gets tensors", "[tensors]") {
  const TestServer server;
  const auto [accept, gets_tensors] = GENERATE(table<std::string, bool>({
      {"Application/X-Safetensors", true},
      {"text/html , application/x-safetensors ; q=0.5, */*", true},
      {"application/x-safetensors;v=0", true},
      {"application/x-safetensors; Q=0.0, application/json", false},
      {"application/x-safetensors2", false},
      {"application/*", false},
      {"*/*", false},
      {",;", false},
  }));
  INFO(accept);
  const Answer answer =
      Client(server.port()).post("/tokenize", kSmallBody, "Accept: " + accept + "\r\n");
  CHECK(answer.status == 200);
  CHECK((answer.body != kSmallAnswer) == gets_tensors);
}

}  // namespace
}  // namespace tokserve::test
