// Reads the fuzzer's bytes as what a source sends: a header, XML, a listing, or the next version
// of a table. It sends nothing.
#include <cstdint>
#include <cstdlib>
#include <string>
#include <tuple>

#include "sources/listings.hpp"
#include "sources/model_version.hpp"
#include "sources/snapshot.hpp"
#include "sources/web_text.hpp"

namespace tokserve::test {
namespace {

sources::ModelVersion version_with(const std::string& name, const std::string& text) {
  tokenizers::ModelFiles files;
  files.originals = {{name, text},
                     {"vocab.json", R"({"a": 0, "b": 1, "ab": 2, "abb": 3})"},
                     {"config.json", R"({"vocab_size": 4})"}};
  return sources::ModelVersion(files);
}

// A listed name becomes a path in the cache.
void check_listed_names(const std::string& text) {
  for (const sources::Listing& listing :
       {sources::read_hub_listing(text), sources::read_gcs_listing(text, "a/"),
        sources::read_s3_listing(text, "a/"), sources::read_index_page(text)}) {
    const std::string lines = "\n" + sources::listing_as_file(listing).content.value_or("");
    for (const char* climb : {"\n/", "\n.", "/."}) {
      if (lines.find(climb) != std::string::npos) std::abort();
    }
  }
}

}  // namespace
}  // namespace tokserve::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(reinterpret_cast<const char*>(data), size);
  if (tokserve::sources::rate_limit_wait(text).count() < 0) std::abort();
  if (text.find(tokserve::sources::xml_text(text, "Code")) == std::string::npos) std::abort();
  tokserve::test::check_listed_names(text);
  for (const char* name : {"vocab.txt", "merges.txt"}) {
    const tokserve::sources::ModelVersion version = tokserve::test::version_with(name, text);
    const tokserve::sources::ModelVersion longer =
        tokserve::test::version_with(name, text + "\nab b\n");
    std::ignore = version.find_cut_file(longer);
    std::ignore = longer.find_cut_file(version);
  }
  return 0;
}
