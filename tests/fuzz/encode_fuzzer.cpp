// Encodes the fuzzer's text on the tuned path and on the plain one, which must agree. The first
// four bytes choose the tokenizer and the options.
#include <cstdlib>
#include <memory>
#include <vector>

#include "base/utf8.hpp"
#include "tests/tokenizers/support.hpp"

namespace tokserve::test {
namespace {

struct Twins {
  std::shared_ptr<const tokenizers::Tokenizer> plain;
  std::shared_ptr<const tokenizers::Tokenizer> tuned;
  tokenizers::WordCache cache{20'000};
};

std::vector<Twins> load_all() {
  std::vector<Twins> all;
  for (const char* kind : {"families", "normalizers", "pre_tokenizers", "models", "added_tokens"}) {
    for (const tokenizers::Variant& variant : tokenizers::read_variants(kind)) {
      const tokenizers::ModelFiles files = tokenizers::model_files(variant.base, variant.patch);
      const std::shared_ptr<const tokenizers::Tokenizer> plain =
          tokenizers::load_tokenizer(files, {tokenizers::Kernel::kScalar, false});
      for (const tokenizers::Kernel kernel : tokenizers::supported_kernels())
        all.push_back({plain, tokenizers::load_tokenizer(files, {kernel})});
    }
  }
  return all;
}

void compare(std::vector<Twins>& all, const std::uint8_t* choices, std::string_view bytes) {
  Twins& twins = all[(choices[0] + 256U * choices[1]) % all.size()];
  tokenizers::EncodeRequest request = tokenizers::EncodeRequest::of(utf8::repair(bytes));
  request.options.split_special_tokens = (choices[2] & 1U) != 0;
  request.options.token_strings = (choices[2] & 2U) != 0;
  if ((choices[2] & 4U) != 0) request = request.ids_only();
  if ((choices[2] & 8U) != 0) {
    request.truncation = {
        tokenizers::Truncation::Strategy::kLongestFirst, 2U + choices[2] / 32U,
        (choices[2] & 16U) != 0 ? tokenizers::Side::kLeft : tokenizers::Side::kRight};
  }
  tokenizers::WordCache no_cache(0);
  const std::string expected = tokenizers::encode(*twins.plain, request, no_cache);
  request.step_bytes = 1U + choices[3];
  if (tokenizers::encode(*twins.tuned, request, twins.cache) != expected) std::abort();
}

std::vector<Twins>& tokenizers() {
  static std::vector<Twins> all = load_all();
  return all;
}

}  // namespace
}  // namespace tokserve::test

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  return tokserve::test::tokenizers().empty() ? 1 : 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::size_t kChoices = 4;
  if (size < kChoices) return -1;
  tokserve::test::compare(tokserve::test::tokenizers(), data,
                          {reinterpret_cast<const char*>(data) + kChoices, size - kChoices});
  return 0;
}
