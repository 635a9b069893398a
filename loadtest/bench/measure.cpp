#include "loadtest/bench/measure.hpp"

#include <malloc.h>
#include <simdjson.h>
#include <zlib.h>

#include <bit>
#include <chrono>
#include <fstream>
#include <span>
#include <stdexcept>
#include <vector>

#include "base/process.hpp"
#include "config/read_settings.hpp"
#include "loadtest/lines.hpp"
#include "tokenizers/batch/batch_encoder.hpp"
#include "tokenizers/formats/load_tokenizer.hpp"

namespace tokserve::loadtest {
namespace {

static_assert(std::endian::native == std::endian::little, "checksums are of little-endian words");

// As in EncodeTask.
constexpr std::size_t kStepBytes = 32 * kKiB;

std::vector<std::string> read_documents(const std::string& path) {
  std::vector<std::string> documents;
  simdjson::dom::parser parser;
  for (const Line& line : read_lines(path)) {
    std::string_view text;
    if (const auto error = parser.parse(line.text)["text"].get(text); error != simdjson::SUCCESS) {
      throw std::runtime_error(path + ":" + std::to_string(line.number) +
                               R"( is not {"text": "..."}: )" + simdjson::error_message(error));
    }
    documents.emplace_back(text);
  }
  return documents;
}

std::size_t peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (std::size_t kibibytes = 0; word == "VmHWM:" && status >> kibibytes) return kibibytes * kKiB;
  }
  throw std::runtime_error("/proc/self/status gives no peak memory");
}

// Makes the peak start again from what is in use now, so that loading does not count.
std::size_t restart_peak() {
  malloc_trim(0);
  if (!(std::ofstream("/proc/self/clear_refs") << "5" << std::flush)) {
    throw std::runtime_error("cannot reset the peak through /proc/self/clear_refs");
  }
  return peak_resident_bytes();
}

template <typename T>
std::uint32_t add_to_checksum(std::uint32_t checksum, const T* values, std::size_t count) {
  return static_cast<std::uint32_t>(
      crc32_z(checksum, reinterpret_cast<const Bytef*>(values), count * sizeof(T)));
}

void count_tokens(const tokenizers::EncodedBatch& batch, bool offsets, Measurement& total) {
  const tokenizers::Tokens& tokens = batch.tokens();
  batch.for_each_run(batch.rows()[0], [&](const tokenizers::Run& run) {
    total.tokens += run.size;
    total.checksum = add_to_checksum(total.checksum, tokens.ids.data() + run.begin, run.size);
    if (!offsets) return;
    const std::uint32_t with_first = add_to_checksum(total.offsets_checksum, &run.first_offset, 1);
    total.offsets_checksum =
        add_to_checksum(with_first, tokens.offsets.data() + run.begin + 1, run.size - 1);
  });
}

// What a thread of the server holds in order to encode.
class DocumentEncoder {
 public:
  DocumentEncoder(const tokenizers::Tokenizer& tokenizer, std::size_t cache_bytes,
                  const BenchOptions& bench)
      : tokenizer_(tokenizer), cache_(cache_bytes) {
    options_.add_special_tokens = false;
    options_.offsets = bench.offsets;
    options_.word_ids = bench.offsets;
    if (bench.max_length != 0) {
      truncation_.strategy = tokenizers::Truncation::Strategy::kLongestFirst;
      truncation_.max_length = bench.max_length;
    }
    input_.texts.resize(1);
    input_.samples.push_back({.first = {.begin = 0, .count = 1}, .second = {}});
  }

  const tokenizers::EncodedBatch& encode(std::string_view document) {
    input_.texts[0] = document;
    encoder_.start(tokenizer_, input_, options_);
    while (!encoder_.step({truncation_, padding_, scratch_, cache_}, kStepBytes)) {
    }
    return encoder_.result();
  }

 private:
  const tokenizers::Tokenizer& tokenizer_;
  tokenizers::WordCache cache_;
  tokenizers::Scratch scratch_;
  tokenizers::Truncation truncation_;
  tokenizers::Padding padding_;
  tokenizers::EncodeOptions options_;
  tokenizers::BatchInput input_;
  tokenizers::BatchEncoder encoder_;
};

}  // namespace

Measurement measure(const BenchOptions& options) {
  using Clock = std::chrono::steady_clock;
  configure_allocator();
  // No memory limit is passed on, so the cache has its usual size in a small container too.
  const config::Settings settings =
      config::read_settings({}, config::Environment::of_this_process(), config::Resources{});
  const auto tokenizer = tokenizers::load_tokenizer(tokenizers::read_model_files(options.model),
                                                    {.kernel = settings.kernel});
  const std::vector<std::string> documents = read_documents(options.corpus);
  const std::size_t resident_before = options.memory ? restart_peak() : 0;

  DocumentEncoder encoder(*tokenizer, settings.cache_bytes, options);
  const std::size_t warm_up = documents.size() / 10;
  for (const std::string& document : std::span(documents).first(warm_up)) encoder.encode(document);

  Measurement total;
  for (const std::string& document : std::span(documents).subspan(warm_up)) {
    const auto start = Clock::now();
    const tokenizers::EncodedBatch& batch = encoder.encode(document);
    total.seconds += std::chrono::duration<double>(Clock::now() - start).count();
    total.bytes += document.size();
    count_tokens(batch, options.offsets, total);
  }
  if (options.memory) {
    total.peak_bytes = std::max(peak_resident_bytes(), resident_before) - resident_before;
  }
  return total;
}

}  // namespace tokserve::loadtest
