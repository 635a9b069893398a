#include "library/include/tokserve/tokenizer.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <catch2/catch.hpp>
#include <cstddef>
#include <filesystem>
#include <sstream>
#include <string>
#include <thread>
#include <type_traits>
#include <vector>

#include "tests/support/temp_folder.hpp"

namespace tokserve::test {
namespace {

using Catch::Contains;
using Ids = std::vector<TokenId>;

std::filesystem::path small_model(const std::string& name = "wordpiece") {
  return TOKSERVE_TEST_DATA "/tokenizers/" + name;
}

// The message of the Error that the call must throw.
template <typename Error, typename Call>
std::string message_of(Call call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

TEST_CASE("a tokenizer.json loads as its folder does, with the config beside it", "[library]") {
  const Tokenizer of_file(small_model() / "tokenizer.json", {.cache_bytes = 0});
  CHECK(of_file.model_max_length() == 512U);
  CHECK(of_file.encode("Hello").input_ids == Tokenizer(small_model()).encode("Hello").input_ids);
  CHECK_FALSE(Tokenizer(small_model("sentencepiece_bpe")).model_max_length());
}

TEST_CASE("a model that cannot be loaded is a LoadError that names the file", "[library]") {
  TempFolder folder;
  const auto load = [&] { return Tokenizer(folder.path()); };
  const std::string file = folder.path() / "tokenizer.json";
  CHECK_THAT(message_of<LoadError>(load),
             Contains(folder.path().string() + " has no tokenizer.json"));
  folder.write("tokenizer.json", GENERATE("", "<html>", "{}"));
  CHECK_THAT(message_of<LoadError>(load), Contains(file));
}

TEST_CASE("a config that disagrees with the file is among the warnings", "[library]") {
  TempFolder folder;
  std::filesystem::copy(small_model(), folder.path());
  folder.write("tokenizer_config.json", R"({"eos_token": "[SEP]", "add_eos_token": false})");
  CHECK_THAT(Tokenizer(folder.path()).warnings().at(0), Contains("add_eos_token"));
}

TEST_CASE("bad input is an InputError that names it, and the next call works", "[library]") {
  const Tokenizer tokenizer(small_model());
  const Ids before = tokenizer.encode("a b").input_ids;
  CHECK(message_of<InputError>([&] { return tokenizer.encode("caf\xE9"); }) ==
        "text is not valid UTF-8");
  CHECK(message_of<InputError>([&] {
          return tokenizer.encode_batch({"a", {"b", "\xED\xA0\x80"}});
        }) == "text_pair[1] is not valid UTF-8");
  CHECK_THAT(message_of<InputError>([&] { return tokenizer.decode(Ids{4'000'000}); }),
             Contains("4000000"));
  CHECK_THAT(message_of<InputError>([&] {
               return tokenizer.encode("a",
                                       {.padding = Padding::kMaxLength, .max_length = SIZE_MAX});
             }),
             Contains("limit"));
  CHECK(tokenizer.encode("a b").input_ids == before);
}

TEST_CASE("tokens and ids are looked up both ways", "[library]") {
  const Tokenizer tokenizer(small_model());
  CHECK(tokenizer.token_to_id("[CLS]") == tokenizer.encode("").input_ids.front());
  CHECK(tokenizer.id_to_token(tokenizer.encode("").input_ids.back()) == "[SEP]");
  CHECK_FALSE(tokenizer.token_to_id("no such token"));
  CHECK_FALSE(tokenizer.token_to_id({}));
  CHECK_FALSE(tokenizer.id_to_token(static_cast<TokenId>(tokenizer.vocabulary_size())));
}

TEST_CASE("inputs are written as strings, braces or a range", "[library]") {
  const Tokenizer tokenizer(small_model());
  const std::vector<std::string> texts = {"a", "b"};
  const Ids pair = tokenizer.encode({texts[0], texts[1]}).input_ids;
  CHECK(pair.size() == 5);
  CHECK(tokenizer.encode_batch({{"a", "b"}}).at(0).input_ids == pair);
  CHECK(tokenizer.encode_batch({"a", "b"}).size() == 2);
  CHECK(tokenizer.encode_batch({texts.begin(), texts.end()}).at(1).input_ids ==
        tokenizer.encode("b").input_ids);
  CHECK(tokenizer.encode(std::string_view()).input_ids.size() == 2);
}

template <typename Model>
concept EncodesPairsAsOneInput = requires(Model model) { model.encode({{"a", "b"}, {"c", "d"}}); };

TEST_CASE("what would read memory that is no text does not compile", "[library]") {
  STATIC_REQUIRE_FALSE(EncodesPairsAsOneInput<Tokenizer>);
  STATIC_REQUIRE_FALSE(std::is_constructible_v<Input, std::nullptr_t>);
  STATIC_REQUIRE_FALSE(std::is_constructible_v<Input, const char*, std::nullptr_t>);
}

TEST_CASE("an input outlives the string that it was made from", "[library]") {
  const Tokenizer tokenizer(small_model());
  std::vector<Input> inputs;
  std::istringstream lines("one\ntwo\n");
  for (std::string line; std::getline(lines, line);) {
    inputs.emplace_back(line);
    inputs.emplace_back("a question about " + line, line.c_str());
  }
  const std::vector<Encoding> rows = tokenizer.encode_batch(inputs);
  CHECK(rows.at(0).input_ids == tokenizer.encode("one").input_ids);
  CHECK(rows.at(1).input_ids == tokenizer.encode({"a question about one", "one"}).input_ids);
  CHECK(rows.at(2).input_ids == tokenizer.encode("two").input_ids);
}

TEST_CASE("a string_view is not copied", "[library]") {
  const std::string_view text = "one";
  CHECK(static_cast<const void*>(Input(text).text().data()) == text.data());
}

// The server's texts always have padding after them, but a caller's may end a mapped file.
TEST_CASE("nothing is read before or after a text", "[library]") {
  const Tokenizer tokenizer(
      small_model(GENERATE("wordpiece", "byte_bpe", "sentencepiece_bpe", "unigram")));
  const auto page = static_cast<std::size_t>(getpagesize());
  auto* const pages =
      static_cast<char*>(mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  REQUIRE(mprotect(pages + page, page, PROT_READ | PROT_WRITE) == 0);
  const auto pieces =
      std::to_array({"a", " ", "word", "é", " 12", "中", "'s", "😀", "<", "\n", "["});
  std::string text;
  for (std::size_t i = 0; i < 150; ++i) {
    text += pieces[i % pieces.size()];
    for (char* const place : {pages + page, pages + 2 * page - text.size()}) {
      std::ranges::copy(text, place);
      const EncodeOptions options{.return_offsets_mapping = i % 2 == 0,
                                  .offset_unit = OffsetUnit::kUtf16};
      REQUIRE(tokenizer.encode(std::string_view(place, text.size()), options).input_ids ==
              tokenizer.encode(text).input_ids);
    }
  }
  munmap(pages, 3 * page);
}

TEST_CASE("a call so large that its buffers are given back leaves the next one right",
          "[library]") {
  const Tokenizer tokenizer(small_model());
  const Ids small = tokenizer.encode("a").input_ids;
  constexpr std::size_t kWords = 2'500'000;
  std::string text(2 * kWords, ' ');
  for (std::size_t i = 0; i < kWords; ++i) text[2 * i] = 'a';
  const Ids large = tokenizer.encode(text).input_ids;
  CHECK(std::count(large.begin(), large.end(), small[1]) == kWords);
  CHECK(tokenizer.encode("a").input_ids == small);
}

TEST_CASE("threads that share a tokenizer each get their own truncation and padding", "[library]") {
  const Tokenizer tokenizer(small_model());
  const auto encode = [](const Tokenizer& with, std::size_t length) {
    return with
        .encode("one two three four five", {.truncation = Truncation::kLongestFirst,
                                            .padding = Padding::kMaxLength,
                                            .max_length = length})
        .input_ids;
  };
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> threads;
  for (std::size_t length = 3; length < 19; length += 2) {
    const Ids expected = encode(Tokenizer(small_model()), length);
    REQUIRE(expected.size() == length);
    threads.emplace_back([&, expected, length] {
      for (int call = 0; call < 3000; ++call)
        wrong += encode(tokenizer, length) == expected ? 0 : 1;
    });
  }
  threads.clear();
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace tokserve::test
