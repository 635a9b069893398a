#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>
#include <string>

#include "base/version.hpp"
#include "server/api/embedded_files.hpp"
#include "tests/serving_support/test_server.hpp"

namespace tokserve::test {
namespace {

config::Settings settings_with_key() {
  config::Settings settings = test_settings();
  settings.api_key = "secret";
  return settings;
}

TEST_CASE("the playground needs no key, and may load nothing from elsewhere", "[playground]") {
  const TestServer server(settings_with_key());
  REQUIRE(server.get("/models").status == 401);

  Answer page = server.get("/");
  CHECK(page.status == 200);
  CHECK(page.headers["Content-Type"] == "text/html; charset=utf-8");
  CHECK_THAT(page.headers["Content-Security-Policy"], Catch::StartsWith("default-src 'none';"));
  CHECK_THAT(page.body, Catch::StartsWith("<!doctype html>", Catch::CaseSensitive::No));
  for (const api::EmbeddedFile& file : api::playground_files()) {
    const std::string name(file.name);
    CHECK(server.get(name == "index.html" ? "/" : "/playground/" + name).body == file.content);
  }
}

TEST_CASE("no file is served but the playground's own", "[playground]") {
  const TestServer server;
  const std::string name =
      GENERATE("", "absent.js", "CMakeLists.txt", "index.html", "../playground/main.js");
  CHECK(server.get("/playground/" + name).status == 404);
}

TEST_CASE("/openapi.json needs no key, and has the program's version", "[openapi]") {
  const TestServer server(settings_with_key());
  auto document = nlohmann::json::parse(server.get("/openapi.json").body);
  CHECK(document["info"]["title"] == "tokserve");
  CHECK(document["info"]["version"] == std::string(version()));
}

}  // namespace
}  // namespace tokserve::test
