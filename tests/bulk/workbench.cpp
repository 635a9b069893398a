#include "tests/bulk/workbench.hpp"

#include <sys/stat.h>
#include <sys/wait.h>
#include <zstd.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::bulk {
namespace {

std::string whole_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("there is no " + path.string());
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

}  // namespace

Workbench::Workbench() {
  tools_.write("tiny/tokenizer.json", test::tiny_tokenizer_json());
  tools_.write("tiny/tokenizer_config.json", test::kTinyConfig);
  std::filesystem::create_symlink(TOKSERVE_PROGRAM, tools_.path() / "tokserve");
  for (const std::string command : {"encode", "decode", "chunk"}) {
    const std::string script = "#!/bin/sh\nexec tokserve " + command + " --model '" +
                               (tools_.path() / "tiny").string() + "' \"$@\"\n";
    chmod(tools_.write(command, script).c_str(), S_IRWXU);
  }
}

ShellResult Workbench::run(const std::string& script) const {
  const std::string tools = "'" + tools_.path().string() + "'";
  std::ofstream(tools_.path() / "script") << script;
  const std::string command = "cd '" + path().string() + "' && timeout 60 env -i HOME=" + tools +
                              " PATH=" + tools + ":\"$PATH\" bash " + tools +
                              "/script </dev/null >" + tools + "/out 2>" + tools + "/err";
  const int status = std::system(command.c_str());
  return {WEXITSTATUS(status), whole_file(tools_.path() / "out"),
          whole_file(tools_.path() / "err")};
}

std::string Workbench::output_of(const std::string& script) const {
  const ShellResult result = run("set -e -o pipefail\n" + script);
  if (result.code != 0) throw std::runtime_error(script + " failed: " + result.err);
  return result.out;
}

std::string Workbench::error_of(const std::string& script) const {
  const ShellResult result = run(script);
  if (result.code == 1) return result.err;
  throw std::runtime_error(script + " gave code " + std::to_string(result.code) + ": " +
                           result.err);
}

std::string Workbench::read(std::string_view name) const { return whole_file(path() / name); }

std::vector<std::string> Workbench::names() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path())) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::string zstd_of(std::string_view bytes) {
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1));
  return packed;
}

std::string numbered_records(std::size_t count) {
  std::string records;
  for (std::size_t id = 0; id < count; ++id) {
    records += R"({"id":)" + std::to_string(id) + R"(,"text":")" + test::repeated("a b ", id % 7) +
               "\"}\n";
  }
  return records;
}

}  // namespace tokserve::bulk
