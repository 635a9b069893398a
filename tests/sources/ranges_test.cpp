// A GGUF is read only as far as its metadata goes.
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>

#include "base/sizes.hpp"
#include "sources/files_hash.hpp"
#include "sources/sha256.hpp"
#include "tests/sources/remote.hpp"
#include "tests/support/format_samples.hpp"
#include "tokenizers/formats/load_tokenizer.hpp"

namespace tokserve::sources {
namespace {

constexpr std::size_t kWeightBytes = 5'000'000'000;
constexpr std::size_t kMostSentBytes = 20'000'000;

std::string little_endian(std::uint64_t number, int bytes) {
  std::string text;
  for (; bytes > 0; --bytes, number >>= 8U) text += static_cast<char>(number & 0xFFU);
  return text;
}

// The sample's metadata, after a list of strings of about that size. As with a large vocabulary,
// the list's end shows only as it is read.
std::string long_metadata(std::size_t size, char letter = 'a') {
  constexpr std::size_t kKeyCountAt = 16;
  constexpr std::size_t kFirstKeyAt = 24;
  constexpr std::uint32_t kString = 8;
  constexpr std::uint32_t kArray = 9;
  const std::string item = little_endian(992, 8) + std::string(992, letter);
  std::string entry = little_endian(5, 8) + "notes" + little_endian(kArray, 4) +
                      little_endian(kString, 4) + little_endian(size / item.size(), 8);
  for (std::size_t i = 0; i < size / item.size(); ++i) entry += item;
  std::string metadata = test::sample_named("small.gguf").content;
  ++metadata[kKeyCountAt];
  return metadata.insert(kFirstKeyAt, entry);
}

Scripted with_weights(const std::string& metadata, const std::string& header = "ETag: \"1\"") {
  return {.body = metadata, .header = header, .honours_range = true, .zeros = kWeightBytes};
}

TEST_CASE_METHOD(AnySource, "the model of a 5 GB GGUF loads with under 20 MB transferred",
                 "[ranges]") {
  const std::string metadata = long_metadata(16'000'000);
  server.answer(path("a.gguf"), with_weights(metadata));
  list({"a.gguf"});
  const std::string address = GENERATE(false, true) ? source() : source() + "/a.gguf";
  const FetchedModel model = fetch(address);
  CHECK(tokenizers::load_tokenizer(model.files)->vocabulary_size() > 0);
  CHECK(hash_of_files(model.files) == sha256_hex(metadata));
  CHECK(server.sent_bytes() < kMostSentBytes);
  if (kind == "hub") return;  // This one names no commit.

  CHECK((fetch(address).files.tokenizer.content == metadata));
  CHECK(server.sent_bytes() < kMostSentBytes);
}

struct RemoteGguf : Remote {
  std::string metadata = long_metadata(3 * kMiB);

  [[nodiscard]] bool gives(const std::string& wanted, const std::string& name = "/a.gguf") const {
    return fetch(server.url() + name).files.tokenizer.content == wanted;
  }
};

TEST_CASE_METHOD(RemoteGguf, "each range follows a redirect", "[ranges]") {
  test::StandInServer storage;
  storage.answer("/blob", with_weights(metadata));
  const Scripted redirect{302, "", "X-Linked-ETag: 1\r\nLocation: " + storage.url() + "/blob"};
  server.answer("/a.gguf", redirect);
  server.answer("/owner/model/resolve/main/a.gguf", redirect);
  set("HF_TOKEN", "sesame");
  CHECK(gives(metadata));
  CHECK((fetch("owner/model/a.gguf").files.tokenizer.content == metadata));
  for (const std::string& request : storage.take_requests()) {
    CHECK_THAT(request, !Contains("sesame") && (Contains("Range:") || Catch::StartsWith("HEAD")));
  }
}

TEST_CASE_METHOD(RemoteGguf, "a file that changes between ranges is not mixed", "[ranges]") {
  const std::string field = GENERATE("ETag: ", "ETag: W/", "Last-Modified: ", "Only-Its-Size: ");
  Scripted before = with_weights(long_metadata(3 * kMiB, 'b'), field + "\"0\"");
  if (field.starts_with("Only")) ++before.zeros;
  server.answer_once("/a.gguf", before);
  server.answer("/a.gguf", with_weights(metadata, field + "\"1\""));
  CHECK(gives(metadata));
}

TEST_CASE_METHOD(RemoteGguf, "a transfer without ranges ends after the metadata", "[ranges]") {
  Scripted answer = with_weights(metadata);
  // A file of this name is asked for whole.
  const std::string name = GENERATE("/a.gguf", "/tokenizer.json");
  answer.honours_range = name != "/a.gguf";
  server.answer(name, answer);
  CHECK(gives(metadata, name));
  // The connection's buffers take some more.
  CHECK(server.sent_bytes() < kWeightBytes / 50);
}

TEST_CASE_METHOD(RemoteGguf, "a range that breaks off is asked for again, alone", "[ranges]") {
  Scripted broken = with_weights(metadata);
  broken.cut_short = true;
  for (const Scripted& answer : {with_weights(metadata), broken, Scripted{503}}) {
    server.answer_once("/a.gguf", answer);
  }
  server.answer("/a.gguf", with_weights(metadata));
  CHECK(gives(metadata));
  CHECK(count_requests_with("bytes=0-") == 1);
}

TEST_CASE_METHOD(RemoteGguf, "a GGUF that ends in its metadata is refused by name", "[ranges]") {
  server.answer("/a.gguf",
                {.body = metadata.substr(0, 2 * kMiB + 5), .honours_range = GENERATE(false, true)});
  CHECK_THROWS_WITH(tokenizers::load_tokenizer(fetch(server.url() + "/a.gguf").files),
                    Contains(server.url() + "/a.gguf: ") && Contains("cut short"));
}

TEST_CASE_METHOD(RemoteGguf, "a local GGUF is read as far as its metadata, in the hub's cache too",
                 "[ranges]") {
  test::TempFolder home;
  const std::string commit(40, '1');
  home.write("hub/models--owner--model/refs/main", commit);
  const std::string file =
      home.write("hub/models--owner--model/snapshots/" + commit + "/q/a.gguf", metadata);
  std::filesystem::resize_file(file, kWeightBytes);  // It takes no room.
  set("HF_HOME", home.path());
  set("HF_HUB_OFFLINE", "1");
  for (const std::string& address : {file, std::string("owner/model/q/a.gguf")}) {
    CHECK(hash_of_files(fetch(address).files) == sha256_hex(metadata));
  }

  const std::string weights = home.write("a.safetensors", "no tokenizer");
  std::filesystem::resize_file(weights, kWeightBytes);
  CHECK_THROWS_WITH(fetch(weights), Contains("a.safetensors: it is larger than 512 MiB"));
}

}  // namespace
}  // namespace tokserve::sources
