#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "config/settings.hpp"
#include "core/runtime/instance_pool.hpp"
#include "server/service/server.hpp"
#include "server/service/service.hpp"
#include "tests/serving_support/client.hpp"

namespace tokserve::test {

// A free port of loopback, two threads of each kind, and one model named "tiny".
[[nodiscard]] config::Settings test_settings();

// The value of a series, such as tokserve_pool_size{model="tiny"}, or 0 if there is none.
[[nodiscard]] double metric_of(const service::Server& server, const std::string& series);

// A real server in this process. Each model of its settings is the tiny one, whatever its source.
class TestServer : public service::Server {
 public:
  explicit TestServer(const config::Settings& settings = test_settings());

  // Each of these uses a connection of its own.
  [[nodiscard]] Answer get(std::string_view path) const { return Client(port()).get(path); }
  [[nodiscard]] Answer post(std::string_view path, std::string_view body) const {
    return Client(port()).post(path, body);
  }
  [[nodiscard]] double metric(const std::string& series) const { return metric_of(*this, series); }

  // Holding a pool's only instance makes its requests wait for as long as a test needs.
  [[nodiscard]] core::InstancePool& pool() {
    return service().models.current()->all().front()->pool();
  }
};

// Request and answer for a text of one token.
inline constexpr std::string_view kSmallBody = R"({"text":"a"})";
inline constexpr std::string_view kSmallAnswer =
    R"({"input_ids":[2,4,3],"token_type_ids":[0,0,0],"attention_mask":[1,1,1]})";

// Request and answer for the word "b" so many times, which takes two bytes each.
[[nodiscard]] std::string long_body(std::size_t words);
[[nodiscard]] std::string long_answer(std::size_t words);

}  // namespace tokserve::test
