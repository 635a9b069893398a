#include "core/sliced_context.hpp"

#include <atomic>

namespace tokserve::core {

tokenizers::StepResources SlicedContext::lease(Model& model,
                                               const tokenizers::Truncation& truncation,
                                               const tokenizers::Padding& padding) {
  if (!held_) {
    while (!(held_ = slice_->lease(model.pool()))) pause();
    cache_ = &slice_->caches().of_model(model.load_number());
  }
  held_.get()->configure(truncation, padding);
  return held_.get()->resources(*cache_);
}

void SlicedContext::finish(Model& model, const Usage& usage) noexcept {
  held_.reset();
  Model::Counters& counters = model.counters();
  counters.tokens.fetch_add(usage.tokens, std::memory_order_relaxed);
  counters.text_bytes.fetch_add(usage.text_bytes, std::memory_order_relaxed);
  if (usage.truncated_texts > 0) {
    counters.truncated_texts.fetch_add(usage.truncated_texts, std::memory_order_relaxed);
  }
}

void SlicedContext::pause() {
  held_.reset();
  fiber_.suspend();
}

void SlicedContext::await_helpers() {
  slice_->await_helpers();
  pause();
}

bool SlicedContext::run_slice(Slice& slice) {
  slice_ = &slice;
  try {
    return fiber_.resume();
  } catch (...) {
    held_.reset();
    throw;
  }
}

}  // namespace tokserve::core
