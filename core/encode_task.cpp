#include "core/encode_task.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "base/process.hpp"
#include "chat/labels/labeller.hpp"
#include "chat/values/runtime.hpp"
#include "core/columns.hpp"
#include "core/spread_encoding.hpp"
#include "tokenizers/batch/end_token.hpp"

namespace tokserve::core {
namespace {

// The tokens that a conversation's own strings may not spell, or null.
const tokenizers::ControlTokens* protected_tokens(const EncodeRequest& request) noexcept {
  const RequestOptions& options = request.options;
  const Model& model = *request.model;
  if (!options.parse_control_tokens.value_or(false)) {
    return &model.control_tokens(request.conversation && request.conversation->prefers_family);
  }
  return options.split_special_tokens.value_or(false) ? &model.special_tokens() : nullptr;
}

std::size_t measure_texts(const tokenizers::BatchInput& input) {
  std::size_t bytes = 0;
  for (const std::string_view text : input.texts) {
    if (text.size() >= kGiB) throw InputError("a text must be shorter than 1 GiB");
    bytes += text.size();
  }
  return bytes;
}

void cut_at_seams(std::string_view prompt, std::span<const std::size_t> seams,
                  tokenizers::BatchInput& input) {
  input.texts.clear();
  std::size_t begin = 0;
  for (const std::size_t seam : seams) {
    input.texts.push_back(prompt.substr(begin, seam - begin));
    begin = seam;
  }
  input.texts.push_back(prompt.substr(begin));
  input.samples.assign(1, {{0, static_cast<std::uint32_t>(input.texts.size())}, std::nullopt});
  input.pre_split = !seams.empty();
}

[[noreturn]] void refuse_labels_of_text(const RequestOptions& options) {
  const std::string name = options.return_assistant_tokens_mask == true
                               ? "return_assistant_tokens_mask"
                               : "return_labels";
  throw InputError(name + " needs a conversation, since a text has no assistant's turns", name);
}

std::size_t count_truncated(const tokenizers::EncodedBatch& batch) noexcept {
  std::size_t count = 0;
  for (std::size_t row = 0; row < batch.rows().size(); ++row) {
    if (batch.rows()[row].truncated && starts_sample(batch, row)) ++count;
  }
  return count;
}

}  // namespace

EncodeTask::EncodeTask() = default;
EncodeTask::~EncodeTask() = default;

std::string_view EncodeTask::render(const EncodeRequest& request, TaskContext& context,
                                    bool labels) {
  if (request.model->message_rule() != nullptr) {
    throw InputError(
        ErrorCause::kNoTemplate,
        "the model has no chat template, and OpenAI publishes neither the prompt nor the ids of "
        "messages; they can only be counted, as by /count",
        std::string(request.conversation->param));
  }
  prompt_ = {};
  const chat::Conversation& conversation = *request.conversation;
  const chat::MemoryGuard guard = context.memory_guard();
  const auto checkpoint = [&context] { context.checkpoint(); };
  const chat::Family* family = request.model->family(conversation.prefers_family);
  seams_ = {};
  const Model& model = *request.model;
  if (family == nullptr && !labels) {
    prompt_ = renderer_.render(model.chat(), conversation, guard, checkpoint);
  } else if (family == nullptr) {
    if (!labeller_) labeller_ = std::make_unique<chat::Labeller>();
    // A variant's number comes from the same count as a load's, and later.
    const std::uint64_t number = std::max(model.load_number(), model.variant_number());
    prompt_ = labeller_->render(renderer_, model.chat(), number, conversation, guard, checkpoint);
  } else {
    chat::Runtime& runtime = renderer_.start(guard, checkpoint);
    if (labels) runtime.set_labelling(chat::Labelling::kByTags);
    const auto [prompt, seams] = family->render(conversation, runtime, guard);
    prompt_ = prompt;
    if (labels) chat::label_by_tags(prompt_, conversation, runtime);
    // Other front ends promise the ids and the offsets of the prompt's text as a whole.
    if (conversation.prefers_family) seams_ = seams;
  }
  return prompt_.text;
}

const tokenizers::EncodedBatch& EncodeTask::run(const EncodeRequest& request,
                                                const EncodePlan& plan, TaskContext& context) {
  spread_.reset();
  plan_ = plan;
  prompt_ = {};
  if (request.rendered) protect(request, *request.rendered);
  if (!request.conversation) {
    if (plan.labels && !plan_.options.labelled) refuse_labels_of_text(request.options);
    return encode(*request.model, request.input, context);
  }

  render(request, context, plan.labels);
  if (!seams_.empty() && request.options.return_offsets_mapping == true) {
    throw InputError(
        "the parts of a message are encoded apart for this model, so its tokens have no offsets");
  }
  cut_at_seams(prompt_.text, seams_, prompt_input_);
  protect(request, prompt_);
  use_history(request, context.history_cache());
  context.checkpoint();
  if (const tokenizers::EndToken* end = plan_.options.end_token;
      end != nullptr && end->ends(prompt_.text, prompt_.authors.data())) {
    // The template's own will do, unless truncation turns out to cut it off.
    plan_.options.end_token = nullptr;
    encode(*request.model, prompt_input_, context);
    if (!end->is_cut_from(result(), plan_.truncation)) return result();
    plan_.options.end_token = end;
    spread_.reset();
  }
  return encode(*request.model, prompt_input_, context);
}

std::size_t EncodeTask::count(const EncodeRequest& request, TaskContext& context) {
  const chat::MessageRule* rule = request.conversation ? request.model->message_rule() : nullptr;
  if (rule != nullptr) return count_by_rule(*rule, request, context);
  return run(request, plan_counting(request.options, *request.model), context).total_length();
}

std::size_t EncodeTask::count_by_rule(const chat::MessageRule& rule, const EncodeRequest& request,
                                      TaskContext& context) {
  spread_.reset();
  plan_ = plan_counting(request.model->defaults(), *request.model);
  plan_.options.split_special_tokens = true;  // OpenAI's API reads a message as text.
  prompt_ = {};
  const chat::MemoryGuard guard = context.memory_guard();
  const std::size_t around_texts = rule.list_texts(
      *request.conversation, renderer_.start(guard, [&context] { context.checkpoint(); }), guard,
      prompt_input_.texts);
  prompt_input_.pre_split = false;
  prompt_input_.samples.resize(prompt_input_.texts.size());
  for (std::uint32_t index = 0; index < prompt_input_.texts.size(); ++index) {
    prompt_input_.samples[index] = {{index, 1}, std::nullopt};
  }
  return encode(*request.model, prompt_input_, context, around_texts).total_length() + around_texts;
}

void EncodeTask::protect(const EncodeRequest& request, const chat::Prompt& prompts) noexcept {
  plan_.options.split_special_tokens = false;  // The template's own markers always stay tokens.
  plan_.options.control_tokens = protected_tokens(request);
  plan_.options.prompts = prompts.text.data();
  plan_.options.authors = prompts.authors.data();
  if (plan_.labels) plan_.options.labelled = prompts.labelled;
}

void EncodeTask::use_history(const EncodeRequest& request, HistoryCache* cache) {
  tokenizers::EncodeOptions& options = plan_.options;
  if (cache == nullptr || !cache->is_for(prompt_.text.size())) return;
  if (options.tracks() || options.labelled) return;
  options.history = &history_.emplace(
      *cache, HistoryScope{request.model->load_number(), request.model->variant_number(),
                           options.control_tokens, options.add_prefix_space,
                           std::string(request.conversation->cache_salt)});
}

const tokenizers::EncodedBatch& EncodeTask::encode(Model& model,
                                                   const tokenizers::BatchInput& input,
                                                   TaskContext& context, std::size_t more_tokens) {
  const std::size_t bytes = measure_texts(input);
  encoder_.start(model.tokenizer(), input, plan_.options, context.memory_guard());
  if (bytes >= 4 * kMiB && bytes <= context.most_guessed_bytes() &&
      plan_.truncation.strategy == tokenizers::Truncation::Strategy::kNone) {
    constexpr std::size_t kLikelyBytesPerToken = 4;
    prefer_huge_pages(encoder_.reserve_ids(bytes / kLikelyBytesPerToken));
  }

  const std::size_t pieces = bytes >= 2 * SpreadEncoding::kPieceBytes ? context.pieces_ahead() : 0;
  if (pieces > 0) {
    spread_ = std::make_unique<SpreadEncoding>(model, input, plan_, pieces);
    spread_->encode(encoder_, context);
  } else {
    while (!encoder_.step(context.lease(model, plan_.truncation, plan_.padding),
                          Instance::kStepBytes)) {
      context.checkpoint();
    }
  }
  context.finish(model, {result().total_length() + more_tokens, bytes, count_truncated(result())});
  return result();
}

std::size_t EncodeTask::allocated_bytes() const noexcept {
  return renderer_.allocated_bytes() + encoder_.allocated_bytes() +
         prompt_input_.texts.capacity() * sizeof(std::string_view) +
         prompt_input_.samples.capacity() * sizeof(tokenizers::BatchInput::Sample) +
         (labeller_ ? labeller_->allocated_bytes() : 0) +
         (spread_ ? spread_->allocated_bytes() : 0);
}

}  // namespace tokserve::core
