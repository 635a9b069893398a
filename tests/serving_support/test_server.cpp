#include "tests/serving_support/test_server.hpp"

#include <memory>
#include <utility>
#include <vector>

#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::test {

config::Settings test_settings() {
  config::Settings settings;
  settings.models.emplace_back().name = "tiny";
  settings.port = 0;
  settings.workers = 2;
  settings.io_threads = 2;
  settings.compiled_cache = false;
  return settings;
}

TestServer::TestServer(const config::Settings& settings) : service::Server(settings) {
  std::vector<std::unique_ptr<core::Model>> models;
  models.reserve(settings.models.size());
  for (const config::ModelSettings& model : settings.models)
    models.push_back(make_tiny_model(model));
  service().models.publish(std::move(models), config::aliases_of(settings.models));
}

double metric_of(const service::Server& server, const std::string& series) {
  const std::string text = Client(server.port()).get("/metrics").body;
  const std::size_t line = text.find('\n' + series + ' ');
  return line == std::string::npos ? 0 : std::stod(text.substr(line + series.size() + 2));
}

std::string long_body(std::size_t words) { return R"({"text":")" + repeated("b ", words) + "\"}"; }

std::string long_answer(std::size_t words) {
  return R"({"input_ids":[2,)" + repeated("5,", words) + R"(3],"token_type_ids":[0,)" +
         repeated("0,", words) + R"(0],"attention_mask":[1,)" + repeated("1,", words) + "1]}";
}

}  // namespace tokserve::test
