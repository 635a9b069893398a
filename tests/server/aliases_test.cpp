#include <catch2/catch.hpp>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>

#include "tests/server/reloading.hpp"

namespace tokserve::test {
namespace {

using Catch::Contains;
using Json = nlohmann::json;

config::Settings settings_with_aliases() {
  config::Settings settings = test_settings();
  settings.models.emplace_back().name = "base";
  settings.models.back().aliases = {"team/sql", "default"};
  settings.models.back().model_max_length = 77;
  return settings;
}

TEST_CASE("an alias leads to its model from a body, a query or a path", "[aliases]") {
  const TestServer server(settings_with_aliases());
  for (const std::string name : {"team/sql", "default"}) {
    const Answer answer = server.post("/tokenize", Json{{"model", name}, {"prompt", "a"}}.dump());
    CHECK(Json::parse(answer.body)["max_model_len"] == 77);
  }
  CHECK(server.post("/detokenize", R"({"model":"team/sql","input_ids":[4]})").status == 200);
  CHECK(Json::parse(server.get("/tokenizer_info?model=team/sql").body)["model_max_length"] == 77);
  CHECK(server.get("/models/team/sql").body == server.get("/models/base").body);
  CHECK(server.get("/v2/models/team%2Fsql/ready").status == 200);
  CHECK_THAT(server.get("/models/team").body, Contains("tiny, base, and the aliases"));
}

TEST_CASE("the lists of models show aliases, and the metrics do not", "[aliases]") {
  const TestServer server(settings_with_aliases());
  const Json models = Json::parse(server.get("/models").body)["models"];
  REQUIRE(models.size() == 2);
  CHECK(models[0]["aliases"] == Json::array());
  CHECK(models[1]["aliases"] == Json::array({"default", "team/sql"}));

  const Json cards = Json::parse(server.get("/v1/models").body)["data"];
  REQUIRE(cards.size() == 4);
  CHECK(cards[1]["parent"].is_null());
  CHECK(cards[3]["id"] == "team/sql");
  CHECK(cards[3]["parent"] == "base");
  CHECK(cards[3]["max_model_len"] == 77);

  CHECK(server.post("/count", R"({"model":"team/sql","text":"a"})").status == 200);
  CHECK(server.metric(R"(tokserve_tokens_total{model="base"})") == 3);
  CHECK_THAT(server.get("/metrics").body, !Contains("sql"));
}

TEST_CASE_METHOD(Reloading, "a reload adds, moves and drops an alias with no build", "[aliases]") {
  const std::uint64_t one = served("one").load_number();
  const std::uint64_t two = served("two").load_number();
  wanted.models[0].aliases = {"lora"};
  reload();
  CHECK(ask("lora").body == b_answer(21));
  wanted.models[0].aliases.swap(wanted.models[1].aliases);
  reload();
  CHECK(ask("lora").body == b_answer(22));
  wanted.models[1].aliases.clear();
  reload();
  CHECK(ask("lora").status == 404);
  CHECK(served("one").load_number() == one);
  CHECK(served("two").load_number() == two);
}

TEST_CASE_METHOD(Reloading, "an alias does not move to a model that fails to load", "[aliases]") {
  wanted.models[1].aliases = {"lora"};
  reload();
  wanted.models = {model("three", 23), model("two", 22)};
  wanted.models[0].aliases = {"lora", "new", "one"};
  break_model("three");
  reload();
  CHECK(ask("lora").body == b_answer(22));
  CHECK(ask("new").status == 404);
  CHECK(ask("one").body == b_answer(21));

  model("three", 23);
  reload();
  for (const char* alias : {"lora", "new", "one"}) CHECK(ask(alias).body == b_answer(23));
}

}  // namespace
}  // namespace tokserve::test
