// Loads a rank file or a tekken.json. It must be refused, or else work, and give the same tokens
// tuned as plain. No input of the fuzzer's size has a token for every byte, so those are filled in.
//
// An input that starts with { is a tekken.json, in which an @ stands for the entries of those
// tokens. Any other is a pattern and then the lines that follow those tokens, with ; between them.
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "base/utf8.hpp"
#include "tests/tokenizers/support.hpp"

namespace tokserve::test {
namespace {

// The part of a test file from the end of `before` to the start of `after`.
std::string part_of(const std::string& name, std::string_view before, std::string_view after) {
  const std::string text =
      tokenizers::read_model_files(tokenizers::data_path("ranks/" + name)).tokenizer.content;
  const std::size_t begin = text.find(before) + before.size();
  return text.substr(begin, text.find(after) - begin);
}

tokenizers::ModelFiles files_of(std::string input) {
  static const std::string kEntries = part_of("tekken_v3.json", R"("vocab":[)", R"(,{"rank":256,)");
  static const std::string kLines = part_of("small.tiktoken", "", " 255\n") + " 255\n";
  tokenizers::ModelFiles files;
  if (input.starts_with('{')) {
    if (const std::size_t at = input.find('@'); at != std::string::npos)
      input.replace(at, 1, kEntries);
  } else {
    files.rank_file.pattern = input.substr(0, input.find(';'));
    input.replace(0, files.rank_file.pattern.size() + 1, kLines);
    for (char& c : input) c = c == ';' ? '\n' : c;
  }
  files.tokenizer = {"the file", std::move(input)};
  return files;
}

std::optional<std::string> try_encode(const tokenizers::Tokenizer& tokenizer,
                                      std::size_t step_bytes) {
  auto request =
      tokenizers::EncodeRequest::of("\x02 ab aab<s> A b's, é\n世界 1234 aaaa abb ab\n  ");
  request.step_bytes = step_bytes;
  try {
    return tokenizers::encode(tokenizer, request);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void load_and_use(const tokenizers::ModelFiles& files) {
  const auto tuned = tokenizers::load_tokenizer(files);
  const auto plain = tokenizers::load_tokenizer(files, {tokenizers::Kernel::kScalar, false});
  const auto expected = try_encode(*plain, SIZE_MAX);
  if (expected && try_encode(*tuned, 3) != expected) std::abort();
}

}  // namespace
}  // namespace tokserve::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    tokserve::test::load_and_use(
        tokserve::test::files_of({reinterpret_cast<const char*>(data), size}));
  } catch (const tokserve::LoadError& error) {
    const std::string_view message = error.what();
    if (!message.starts_with("the file: ") || !tokserve::utf8::is_valid(message)) std::abort();
  }
  return 0;
}
