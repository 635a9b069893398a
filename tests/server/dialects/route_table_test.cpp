// The rest of what /openapi.json says is tested by tests/openapi/run.
#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <string_view>

#include "server/api/routes/router.hpp"
#include "tests/serving_support/test_server.hpp"

namespace tokserve::test {
namespace {

std::string route_summary(std::string method, std::string_view path, bool needs_key,
                          bool needs_models) {
  return method.append(" ")
      .append(path)
      .append(needs_key ? ", 401" : "")
      .append(needs_models ? ", 503" : "");
}

TEST_CASE("/openapi.json has the routes of the table and no others", "[openapi]") {
  std::set<std::string> served;
  for (const api::Route& route : api::all_routes().subspan(api::kNoRoute + 1)) {
    using enum api::Route::Kind;
    const bool needs_models =
        route.kind == kModels || route.kind == kWork || route.path.ends_with("/ready");
    served.insert(route_summary(route.method == http::Method::kGet ? "get" : "post", route.path,
                                route.kind != kProbe, needs_models));
  }

  std::set<std::string> described;
  const auto document = nlohmann::json::parse(TestServer().get("/openapi.json").body);
  for (const auto& path : document.at("paths").items()) {
    for (const auto& method : path.value().items()) {
      const nlohmann::json& responses = method.value().at("responses");
      described.insert(route_summary(method.key(), path.key(), responses.contains("401"),
                                     responses.contains("503")));
    }
  }
  CHECK(described == served);
}

}  // namespace
}  // namespace tokserve::test
