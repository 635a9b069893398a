// Chunks the fuzzer's bytes in each format; the first two choose the sizes. The chunks must fit and
// cover the text, and no block that must stay whole may be cut if it fits.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/utf8.hpp"
#include "core/chunking/chunk_task.hpp"
#include "core/chunking/text_breaks.hpp"
#include "core/chunking/token_counter.hpp"
#include "core/loading/build_tokenizer.hpp"
#include "core/runtime/thread_caches.hpp"
#include "sources/model_source.hpp"

namespace tokserve::core {
namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

// Its counts only grow with the text, but for a few tokens at a cut.
std::unique_ptr<Model> load_byte_model() {
  const sources::FetchedModel fetched =
      sources::ModelFetcher({}).fetch(TOKSERVE_TEST_DATA "/tokenizers/byte_bpe");
  return std::make_unique<Model>(config::ModelSettings(), fetched,
                                 build_tokenizer(fetched.files, {}, config::Settings()),
                                 RequestOptions());
}

void check_outline(const Outline& outline, std::size_t size) {
  require(std::ranges::adjacent_find(outline.breaks, std::greater_equal()) == outline.breaks.end());
  require(outline.breaks.back() == size);
  require(std::ranges::is_sorted(outline.whole_blocks, {}, &Offset::start));
  for (const Offset block : outline.whole_blocks)
    require(block.start <= block.end && block.end <= size);
}

void check_chunks(const ChunkRequest& request, TaskContext& context) {
  static ChunkTask task;
  const std::string_view text = request.texts[0];
  const ChunkPlan plan = plan_chunking(request);
  TokenCounter counter;
  counter.start(*request.model, plan.options, {}, context);
  TextBreaks breaks;
  breaks.start(text, plan.format, context);
  if (plan.format != ChunkFormat::kText) check_outline(breaks.outline(), text.size());

  std::size_t joint = 0;
  task.run(request, {}, context).for_each_chunk(request, 0, [&](const ChunkView& chunk) {
    const auto begin = static_cast<std::size_t>(chunk.text.data() - text.data());
    require(begin == joint || (begin < joint && plan.overlap_tokens > 0));
    require(begin + chunk.text.size() > joint && utf8::is_valid(chunk.text));
    require(chunk.count == counter.count(chunk.text) && chunk.count <= plan.max_tokens);
    const std::size_t end = begin + chunk.text.size();
    for (const Offset block : breaks.outline().whole_blocks_between(joint, end)) {
      const Outline& outline = breaks.outline();
      if (block.end <= end || outline.rank_at(block.end) == kGluedRank) continue;
      // It must fit together with the headings before it.
      const std::size_t start = outline.rank_at(block.start) == kGluedRank ? joint : block.start;
      const std::size_t next = outline.break_from(block.end);
      require(counter.count(breaks.slice(start, next)) > plan.max_tokens);
    }
    if (chunk.headings) require(std::ranges::all_of(*chunk.headings, utf8::is_valid));
    joint = end;
  });
  require(joint == text.size());
}

void chunk_in_each_format(std::string_view bytes) {
  if (bytes.size() < 3) return;
  static const std::unique_ptr<Model> model = load_byte_model();
  static ThreadCaches caches(kMiB);
  Instance instance;
  DirectContext context(instance, caches.of_model(0));
  const std::string text = utf8::repair(bytes.substr(2));
  const std::size_t max_tokens = 6 + utf8::byte(bytes[0]);  // Any character fits.
  ChunkRequest request{.model = model.get(), .options = model->defaults(), .texts = {text}};
  request.options.add_special_tokens = false;
  request.chunking.max_tokens = max_tokens;
  request.chunking.overlap_tokens = utf8::byte(bytes[1]) % max_tokens;
  for (const ChunkFormat format :
       {ChunkFormat::kText, ChunkFormat::kMarkdown, ChunkFormat::kCode}) {
    request.chunking.format = format;
    check_chunks(request, context);
  }
}

}  // namespace
}  // namespace tokserve::core

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tokserve::core::chunk_in_each_format({reinterpret_cast<const char*>(data), size});
  return 0;
}
