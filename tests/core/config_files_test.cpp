#include <catch2/catch.hpp>
#include <fstream>
#include <nlohmann/json.hpp>
#include <string>

#include "server/service/load_models.hpp"
#include "tests/serving_support/test_server.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/tokenizers/support.hpp"

namespace tokserve::core {
namespace {

// As answer() in scripts/compare_configs.py.
nlohmann::json compared_answer(test::Client& client, const std::string& compared,
                               const nlohmann::json& request) {
  using nlohmann::json;
  json encoded = json::parse(client.post("/tokenize", request.dump()).body);
  if (encoded.contains("error")) return encoded;
  if (compared == "skipped") {
    const json ids = {{"input_ids", encoded["input_ids"]}, {"skip_special_tokens", true}};
    const json decoded = json::parse(client.post("/detokenize", ids.dump()).body);
    return json::array({encoded["input_ids"], decoded["text"]});
  }
  if (compared != "fields") return encoded[compared];
  json fields = json::array();
  for (const auto& field : encoded.items()) fields.push_back(field.key());
  return fields;
}

// scripts/compare_configs.py --write makes the cases.
TEST_CASE("config files mean what AutoTokenizer 4.57 and 5.17 agree that they mean", "[config]") {
  using nlohmann::json;
  std::ifstream lines(TOKSERVE_TEST_DATA "/expected/configs.jsonl");
  std::string line;
  std::getline(lines, line);
  const json requests = json::parse(line)["requests"];
  int count = 0;
  for (; std::getline(lines, line); ++count) {
    const json expected = json::parse(line);
    CAPTURE(expected["name"], expected["files"]);
    test::TempFolder folder;
    const tokenizers::ModelFiles base =
        tokenizers::model_files(expected["base"].get<std::string>(), expected["patch"].dump());
    folder.write("tokenizer.json", base.tokenizer.content);
    for (const auto& file : expected["files"].items()) {
      folder.write(file.key(), file.value().get<std::string>());
    }
    config::Settings settings = test::test_settings();
    settings.models.front().source = folder.path();
    service::Server server(settings);
    server.service().models.publish(service::load_models(settings));

    test::Client client(server.port());
    for (std::size_t i = 0; i < requests.size(); ++i) {
      if (expected["answers"][i].is_null()) continue;
      CAPTURE(requests[i]);
      CHECK(compared_answer(client, requests[i][0].get<std::string>(), requests[i][1]) ==
            expected["answers"][i]);
    }
  }
  CHECK(count > 50);
}

}  // namespace
}  // namespace tokserve::core
