#include "core/encode_task.hpp"

#include <cstdint>
#include <string_view>

#include "tokenizers/errors.hpp"

namespace tokserve {
namespace {

// Between two looks at the clock: about a slice of the slowest text, and far less of most.
constexpr std::size_t kStepBytes = 32 * kKiB;

}  // namespace

void EncodeTask::start(const EncodeRequest& request, const Limits& limits, ScratchGuard guard) {
  for (const std::string_view text : request.input.texts) {
    if (text.size() >= kGiB) throw InputError("a text must be shorter than 1 GiB");
  }
  request_ = &request;
  plan_ = plan_encoding(request.options, *request.model, limits);
  encoder_.start(request.model->tokenizer(), request.input, plan_.options, std::move(guard));
}

bool EncodeTask::run(Slice& slice) {
  Model& model = *request_->model;
  const Lease lease = slice.lease(model.pool());
  if (!lease) return false;

  Instance& instance = *lease.get();
  instance.configure(plan_.truncation, plan_.padding);
  WordCache& cache = slice.caches().of_model(model.load_number());
  while (!instance.step(encoder_, cache, kStepBytes)) {
    if (slice.is_over()) return false;
  }
  count();
  return true;
}

void EncodeTask::count() const noexcept {
  std::uint64_t text_bytes = 0;
  for (const std::string_view text : request_->input.texts) text_bytes += text.size();
  std::uint64_t truncated = 0;
  for (std::size_t row = 0; row < result().rows().size(); ++row) {
    if (result().rows()[row].truncated && starts_sample(result(), row)) ++truncated;
  }

  Model::Counters& counters = request_->model->counters();
  counters.tokens.fetch_add(result().total_length(), std::memory_order_relaxed);
  counters.text_bytes.fetch_add(text_bytes, std::memory_order_relaxed);
  if (truncated > 0) counters.truncated_texts.fetch_add(truncated, std::memory_order_relaxed);
}

}  // namespace tokserve
