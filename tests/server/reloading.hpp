#pragma once

#include <catch2/catch.hpp>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "config/values.hpp"
#include "server/service/reloader.hpp"
#include "tests/serving_support/eventually.hpp"
#include "tests/serving_support/test_server.hpp"
#include "tests/serving_support/tiny_model.hpp"
#include "tests/support/temp_folder.hpp"

namespace tokserve::test {

// The tiny model, with another id for "b".
inline std::string tokenizer_with_b_as(int id) {
  std::string json = tiny_tokenizer_json();
  const std::string_view old = R"("b": 5)";
  return json.replace(json.find(old), old.size(), R"("b": )" + std::to_string(id));
}

inline std::string b_request(const std::string& model, std::size_t words = 1) {
  return "{" + (model.empty() ? "" : R"("model":")" + model + "\",") + R"("text":")" +
         repeated("b ", words) +
         R"(","return_token_type_ids":false,"return_attention_mask":false})";
}

inline std::string b_answer(int id, std::size_t words = 1) {
  return R"({"input_ids":[2,)" + repeated(std::to_string(id) + ',', words) + "3]}";
}

// It starts with the models "one" and "two", whose ids for "b" are 21 and 22.
class Reloading {
 public:
  Reloading() {
    wanted = test_settings();
    wanted.models = {model("one", 21), model("two", 22)};
    server.emplace(wanted);
    reloader.emplace(server->service(), service::load_first_models(wanted), [this] {
      if (wanted.models.empty()) throw config::SettingsError("no model");
      return wanted;
    });
  }

  config::ModelSettings model(const std::string& name, int id) {
    folder.write(name + "/tokenizer.json", tokenizer_with_b_as(id));
    config::ModelSettings settings;
    settings.name = name;
    settings.source = folder.path() / name;
    return settings;
  }
  void break_model(const std::string& name) { folder.write(name + "/tokenizer.json", "{"); }

  void reload() {
    reloader->request();
    REQUIRE(eventually([this] { return !reloader->is_busy(); }));
  }

  // Whether "one" is replaced. If it is not, the reload must count as failed.
  bool reloads() {
    const std::uint64_t before = served("one").load_number();
    reload();
    const bool is_replaced = served("one").load_number() != before;
    CHECK(metric("last_reload_failed") == (is_replaced ? 0 : 1));
    return is_replaced;
  }
  void remove(const std::string& file) const { std::filesystem::remove(folder.path() / file); }

  // Makes "one" a model of vocabulary files, and returns the text of its `table`.
  std::string use_vocabulary_files(const std::string& table, const std::string& config) {
    remove("one/tokenizer.json");
    folder.write("one/config.json", config);
    for (const std::string& name : {std::string("vocab.json"), table}) {
      folder.write("one/" + name,
                   config::read_text_file(TOKSERVE_TEST_DATA "/vocabulary_files/" + name));
    }
    REQUIRE(reloads());
    return config::read_text_file(folder.path() / "one" / table);
  }

  [[nodiscard]] Answer ask(const std::string& name, std::size_t words = 1) const {
    return Client(server->port()).post("/tokenize", b_request(name, words));
  }
  [[nodiscard]] double metric(const std::string& series) const {
    return metric_of(*server, "tokserve_" + series);
  }
  // Only for as long as it is served.
  [[nodiscard]] core::Model& served(const std::string& name) {
    return server->service().models.current()->find(name);
  }

  TempFolder folder;
  config::Settings wanted;
  std::optional<service::Server> server;
  std::optional<service::Reloader> reloader;
};

}  // namespace tokserve::test
