#include "core/chunking/token_counter.hpp"

#include "base/sizes.hpp"
#include "core/runtime/instance.hpp"

namespace tokserve::core {

TokenCounter::TokenCounter() {
  input_.texts.emplace_back();
  input_.samples.push_back({{0, 1}, std::nullopt});
}

void TokenCounter::start(Model& model, const tokenizers::EncodeOptions& options,
                         std::string_view prefix, TaskContext& context) {
  model_ = &model;
  options_ = options;
  prefix_ = prefix;
  context_ = &context;
  counted_.reset();
  encoded_bytes_ = 0;
}

std::size_t TokenCounter::count(std::string_view slice) {
  if (counted_ && counted_->data() == slice.data() && counted_->size() == slice.size()) {
    return encoder_.result().total_length();
  }
  encoded_bytes_ += slice.size();
  input_.texts[0] = slice;
  if (!prefix_.empty()) {
    const std::size_t bytes = prefix_.size() + slice.size();
    if (bytes > kMiB && bytes > joined_.capacity()) context_->reserve(bytes);
    input_.texts[0] = joined_.assign(prefix_).append(slice);
  }
  encoder_.start(model_->tokenizer(), input_, options_, context_->memory_guard());
  do {
    context_->checkpoint();
  } while (!encoder_.step(context_->lease(*model_, {}, {}), Instance::kStepBytes));
  counted_ = slice;
  return encoder_.result().total_length();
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

}  // namespace tokserve::core
