#pragma once

#include <catch2/catch.hpp>
#include <string>
#include <vector>

#include "sources/model_source.hpp"
#include "tests/support/stand_in_server.hpp"
#include "tests/support/temp_folder.hpp"

namespace tokserve::sources {

using Catch::Contains;
using Scripted = test::StandInServer::Answer;

inline constexpr std::size_t kFilesOfAModel = 1 + tokenizers::ModelFiles::kOptionalNames.size();

// A tokenizer.json of one word, which passes for a config too. Only files that make a tokenizer
// replace a cached copy, so elsewhere "{}" will do.
inline std::string tokenizer_of_word(const std::string& word) {
  return R"({"model": {"type": "WordLevel", "unk_token": "?", "vocab": {"?": 0, ")" + word +
         R"(": 1}}})";
}

// A stand-in that every endpoint leads to, and an empty cache.
struct Remote {
  test::StandInServer server{test::StandInServer::Connections::kKeepAlive};
  test::TempFolder cache;
  FetchOptions options{.cache_dir = cache.path(),
                       .environment = {{{"HF_ENDPOINT", server.url() + "/"},
                                        {"STORAGE_EMULATOR_HOST", server.url()},
                                        {"AWS_ENDPOINT_URL", server.url()},
                                        {"TOKSERVE_TIKTOKEN_ENDPOINT", server.url()},
                                        {"TIKTOKEN_CACHE_DIR", ""}}},
                       .limits = {.attempts = 3, .first_pause = std::chrono::milliseconds{2}},
                       .progress = nullptr};

  void set(const std::string& variable, const std::string& value) {
    options.environment.variables[variable] = value;
  }

  [[nodiscard]] FetchedModel fetch(std::string_view source) const {
    return ModelFetcher(options).fetch(source);
  }

  // Of the requests since they were last taken.
  std::size_t count_requests_with(std::string_view text) {
    std::size_t count = 0;
    for (const std::string& request : server.take_requests()) {
      count += request.find(text) != std::string::npos ? 1 : 0;
    }
    return count;
  }
};

inline constexpr const char* kTemplateFile = "additional_chat_templates/tool_use.jinja";

// A test with this fixture runs once for each kind of source.
struct AnySource : Remote {
  std::string kind = GENERATE("hub", "http", "gs", "s3");

  std::size_t requests_for_a_model = kFilesOfAModel + (kind == "hub" ? 1 : 0);  // Its commit.

  [[nodiscard]] std::string source(const std::string& model = "model") const {
    if (kind == "hub") return "owner/" + model;
    return (kind == "http" ? server.url() + "/owner/" : kind + "://owner/") + model;
  }

  [[nodiscard]] std::string path(std::string file, const std::string& model = "model") const {
    if (kind == "hub") return "/owner/" + model + "/resolve/main/" + file;
    if (kind != "gs") return "/owner/" + model + "/" + file;
    if (const std::size_t slash = file.find('/'); slash != std::string::npos) {
      file.replace(slash, 1, "%2F");
    }
    return "/storage/v1/b/owner/o/" + model + "%2F" + file;
  }

  // Lets the source list the model's folder.
  void list(const std::vector<std::string>& names) {
    std::string items;
    for (const std::string& name : names) {
      if (kind == "hub") items += R"({"rfilename": ")" + name + R"("},)";
      if (kind == "http") items += R"(<li><a href=")" + name + R"(">a file</a>)";
      if (kind == "gs") items += R"({"name": "model/)" + name + R"("},)";
      if (kind == "s3") items += "<Contents><Key>model/" + name + "</Key></Contents>";
    }
    if (kind == "hub")
      server.answer("/api/models/owner/model/revision/main",
                    {200, R"({"siblings": [)" + items + "{}]}"});
    if (kind == "http") server.answer("/owner/model/", {200, "<html>" + items});
    if (kind == "gs")
      server.answer("/storage/v1/b/owner/o", {200, R"({"items": [)" + items + "{}]}"});
    if (kind == "s3") server.answer("/owner/", {200, items});
  }

  void publish(const std::string& content, const std::string& model = "model") {
    const std::string tag = "ETag: \"" + std::to_string(std::hash<std::string>{}(content)) + "\"";
    for (const char* file : {"tokenizer.json", "config.json", kTemplateFile}) {
      server.answer(path(file, model), {200, content, tag});
    }
  }

  void check_files(const FetchedModel& model, const std::string& content) const {
    INFO(kind);
    CHECK(model.files.contents() == std::vector<std::string_view>(3, content));
  }
};

}  // namespace tokserve::sources
