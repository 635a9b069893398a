#include "core/encode_task.hpp"

#include <cstdint>
#include <string_view>
#include <utility>

#include "base/errors.hpp"
#include "base/process.hpp"
#include "core/columns.hpp"
#include "core/spread_encoding.hpp"

namespace tokserve::core {
namespace {

// The tokens that a conversation's own strings may not spell, or null.
const tokenizers::ControlTokens* protected_tokens(const RequestOptions& options, const Model& model) noexcept {
  if (!options.parse_control_tokens.value_or(false)) return &model.control_tokens();
  return options.split_special_tokens.value_or(false) ? &model.special_tokens() : nullptr;
}

}  // namespace

EncodeTask::EncodeTask() = default;
EncodeTask::~EncodeTask() = default;

void EncodeTask::start(const EncodeRequest& request, const config::Limits& limits, tokenizers::ScratchGuard guard,
                       std::size_t pieces_ahead) {
  spread_.reset();
  begin(request, plan_encoding(request.options, *request.model, limits), limits.max_inflight_bytes,
        std::move(guard), pieces_ahead);
}

void EncodeTask::start_counting(const EncodeRequest& request, const config::Limits& limits,
                                tokenizers::ScratchGuard guard, std::size_t pieces_ahead) {
  spread_.reset();
  begin(request, plan_counting(request.options, *request.model), limits.max_inflight_bytes,
        std::move(guard), pieces_ahead);
}

void EncodeTask::start_planned(const EncodeRequest& request, const EncodePlan& plan) {
  spread_.reset();
  begin(request, plan, /*max_inflight_bytes=*/0, {}, /*pieces_ahead=*/0);
}

void EncodeTask::begin(const EncodeRequest& request, const EncodePlan& plan,
                       std::size_t max_inflight_bytes, tokenizers::ScratchGuard guard,
                       std::size_t pieces_ahead) {
  request_ = &request;
  plan_ = plan;
  guard_ = std::move(guard);
  pieces_ahead_ = pieces_ahead;
  max_inflight_bytes_ = max_inflight_bytes;
  prompt_.texts.clear();
  needs_rendering_ = request.conversation.has_value();
  if (needs_rendering_) {
    renderer_.start(request.model->chat(), *request.conversation, guard_);
  } else {
    start_encoder(request.input);
  }
}

void EncodeTask::start_encoder(const tokenizers::BatchInput& input) {
  text_bytes_ = 0;
  for (const std::string_view text : input.texts) {
    if (text.size() >= kGiB) throw InputError("a text must be shorter than 1 GiB");
    text_bytes_ += text.size();
  }
  encoder_.start(request_->model->tokenizer(), input, plan_.options, std::move(guard_));
  // The guess is charged even if it proves too large, so it must be far from filling the budget.
  const bool is_worth_a_guess = text_bytes_ >= 4 * kMiB && text_bytes_ <= max_inflight_bytes_ / 8;
  if (is_worth_a_guess && plan_.truncation.strategy == tokenizers::Truncation::Strategy::kNone) {
    constexpr std::size_t kLikelyBytesPerToken = 4;
    prefer_huge_pages(encoder_.reserve_ids(text_bytes_ / kLikelyBytesPerToken));
  }
  if (pieces_ahead_ > 0 && text_bytes_ >= 2 * SpreadEncoding::kPieceBytes) {
    spread_ = std::make_unique<SpreadEncoding>(*request_->model, input, plan_, pieces_ahead_);
  }
}

// Only a job's first slice can be on an I/O thread, and there the renderer gives up early.
bool EncodeTask::render() {
  if (!renderer_.run()) return false;
  needs_rendering_ = false;
  plan_.options.split_special_tokens = false;  // The template's own markers always stay tokens.
  plan_.options.control_tokens = protected_tokens(request_->options, *request_->model);
  plan_.options.authors = renderer_.prompt().authors.data();
  prompt_.texts.assign(1, renderer_.prompt().text);
  prompt_.samples.assign(1, {{0, 1}, std::nullopt});
  start_encoder(prompt_);
  return true;
}

std::string_view EncodeTask::prompt() const noexcept {
  return prompt_.texts.empty() ? std::string_view() : prompt_.texts.front();
}

bool EncodeTask::run(Slice& slice) {
  if (needs_rendering_ && (!render() || slice.is_over())) return false;
  Model& model = *request_->model;
  const Lease lease = slice.lease(model.pool());
  if (!lease) return false;

  Instance& instance = *lease.get();
  instance.configure(plan_.truncation, plan_.padding);
  const tokenizers::StepResources resources = instance.resources(slice.caches().of_model(model.load_number()));
  const bool is_done = spread_ ? encode_spread(resources, slice) : encode_alone(resources, slice);
  if (is_done) count();
  return is_done;
}

void EncodeTask::run_to_end(Instance& instance, tokenizers::WordCache& cache) {
  while (needs_rendering_ && !render()) {
  }
  instance.configure(plan_.truncation, plan_.padding);
  while (!encoder_.step(instance.resources(cache), Instance::kStepBytes)) {
  }
}

bool EncodeTask::encode_alone(const tokenizers::StepResources& resources, const Slice& slice) {
  while (!encoder_.step(resources, Instance::kStepBytes)) {
    if (slice.is_over()) return false;
  }
  return true;
}

bool EncodeTask::encode_spread(const tokenizers::StepResources& resources, Slice& slice) {
  do {
    switch (spread_->advance(encoder_, resources, slice)) {
      case SpreadEncoding::Progress::kComplete: return true;
      case SpreadEncoding::Progress::kAwaitsHelpers: slice.await_helpers(); return false;
      case SpreadEncoding::Progress::kSome: break;
    }
  } while (!slice.is_over());
  return false;
}

std::size_t EncodeTask::allocated_bytes() const noexcept {
  return renderer_.allocated_bytes() + encoder_.allocated_bytes() +
         (spread_ ? spread_->allocated_bytes() : 0);
}

void EncodeTask::count() const noexcept {
  std::uint64_t truncated = 0;
  for (std::size_t row = 0; row < result().rows().size(); ++row) {
    if (result().rows()[row].truncated && starts_sample(result(), row)) ++truncated;
  }

  Model::Counters& counters = request_->model->counters();
  counters.tokens.fetch_add(result().total_length(), std::memory_order_relaxed);
  counters.text_bytes.fetch_add(text_bytes_, std::memory_order_relaxed);
  if (truncated > 0) counters.truncated_texts.fetch_add(truncated, std::memory_order_relaxed);
}

}  // namespace tokserve::core
