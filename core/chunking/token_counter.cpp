#include "core/chunking/token_counter.hpp"

#include <utility>

#include "config/settings.hpp"
#include "core/runtime/instance.hpp"

namespace tokserve::core {

TokenCounter::TokenCounter() {
  input_.texts.emplace_back();
  input_.samples.push_back({{0, 1}, std::nullopt});
}

void TokenCounter::start(const tokenizers::Tokenizer& tokenizer, const tokenizers::EncodeOptions& options,
                         std::string_view prefix, tokenizers::ScratchGuard guard) {
  tokenizer_ = &tokenizer;
  options_ = options;
  prefix_ = prefix;
  guard_ = std::move(guard);
  slice_.reset();
  encoded_bytes_ = 0;
}

std::optional<std::size_t> TokenCounter::count(std::string_view slice,
                                               const tokenizers::StepResources& resources) {
  if (!slice_ || slice_->data() != slice.data() || slice_->size() != slice.size()) begin(slice);
  is_counted_ = is_counted_ || encoder_.step(resources, Instance::kStepBytes);
  return is_counted_ ? std::optional(encoder_.result().total_length()) : std::nullopt;
}

void TokenCounter::append_ids(Buffer<tokenizers::TokenId>& ids) const {
  const tokenizers::EncodedBatch& batch = encoder_.result();
  batch.for_each_run(batch.rows()[0], [&](const tokenizers::Run& run) {
    if (run.kind == tokenizers::Run::Kind::kText) {
      ids.append({batch.tokens().ids.data() + run.begin, run.size});
    } else {
      for (std::size_t i = 0; i < run.size; ++i) ids.push_back(run.id);
    }
  });
}

void TokenCounter::begin(std::string_view slice) {
  slice_ = slice;
  is_counted_ = false;
  encoded_bytes_ += slice.size();
  input_.texts[0] = slice;
  if (!prefix_.empty()) {
    const std::size_t bytes = prefix_.size() + slice.size();
    if (guard_ && bytes > kMiB && bytes > joined_.capacity()) guard_(bytes);
    input_.texts[0] = joined_.assign(prefix_).append(slice);
  }
  encoder_.start(*tokenizer_, input_, options_, guard_);
}

}  // namespace tokserve::core
