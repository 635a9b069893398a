#pragma once

#include <catch2/catch.hpp>
#include <string>

#include "core/sources/model_source.hpp"
#include "tests/support/stand_in_server.hpp"
#include "tests/support/temp_folder.hpp"

namespace tokserve::test {

using Catch::Contains;
using Scripted = StandInServer::Answer;

inline constexpr std::size_t kFilesOfAModel = 1 + ModelFiles::kOptionalNames.size();

// A tokenizer.json of one word, which passes for a config too. Only files that make a tokenizer
// replace a cached copy, so elsewhere "{}" will do.
inline std::string tokenizer_of_word(const std::string& word) {
  return R"({"model": {"type": "WordLevel", "unk_token": "?", "vocab": {"?": 0, ")" + word +
         R"(": 1}}})";
}

// A stand-in that every endpoint leads to, and an empty cache.
struct Remote {
  StandInServer server{StandInServer::Connections::kKeepAlive};
  TempFolder cache;
  FetchOptions options{.cache_dir = cache.path(),
                       .environment = {{{"HF_ENDPOINT", server.url() + "/"},
                                        {"STORAGE_EMULATOR_HOST", server.url()},
                                        {"AWS_ENDPOINT_URL", server.url()}}},
                       .limits = {.attempts = 3, .first_pause = std::chrono::milliseconds{2}},
                       .progress = nullptr};

  void set(const std::string& variable, const std::string& value) {
    options.environment.variables[variable] = value;
  }

  [[nodiscard]] FetchedModel fetch(std::string_view source) const {
    return fetch_model(source, options);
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

}  // namespace tokserve::test
