#include "core/chunking/chunk_task.hpp"

#include <algorithm>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "base/utf8.hpp"

namespace tokserve::core {
namespace {

// Whitespace may make no tokens, so a limit on tokens alone would let it be repeated without end.
constexpr std::size_t kRepeatedBytesPerToken = 16;

std::uint32_t length_in(tokenizers::OffsetUnit unit, std::string_view text) noexcept {
  std::size_t length = unit == tokenizers::OffsetUnit::kByte ? text.size() : utf8::count(text);
  if (unit == tokenizers::OffsetUnit::kUtf16) {
    const auto needs_pair = [](char lead) { return utf8::size_from_lead(lead) == utf8::kMaxBytes; };
    length += static_cast<std::size_t>(std::ranges::count_if(text, needs_pair));
  }
  return static_cast<std::uint32_t>(length);
}

}  // namespace

void ChunkTask::start(const ChunkRequest& request, const config::Limits& limits,
                      const tokenizers::ScratchGuard& guard) {
  request_ = &request;
  plan_ = plan_chunking(request);
  max_output_tokens_ = limits.max_output_tokens;
  chunker_.start(plan_, guard);
  id_counter_.start(*plan_.tokenizer, plan_.options, plan_.prefix, guard);

  has_room_ = is_in_text_ = false;
  found_.reset();
  tokens_ = repeated_bytes_ = 0;
  result_.chunks.clear();
  result_.text_ends.clear();
  result_.ids.clear();
}

bool ChunkTask::run(Slice& slice) {
  Model& model = *request_->model;
  const Lease lease = slice.lease(model.pool());
  if (!lease) return false;

  Instance& instance = *lease.get();
  instance.configure({}, {});
  const tokenizers::StepResources resources = instance.resources(slice.caches().of_model(model.load_number()));
  while (!step(resources)) {
    if (slice.is_over()) return false;
  }
  count();
  return true;
}

void ChunkTask::run_to_end(Instance& instance, tokenizers::WordCache& cache) {
  instance.configure({}, {});
  while (!step(instance.resources(cache))) {
  }
}

std::size_t ChunkTask::allocated_bytes() const noexcept {
  return chunker_.allocated_bytes() + id_counter_.allocated_bytes() +
         result_.chunks.allocated_bytes() + result_.text_ends.allocated_bytes() +
         result_.ids.allocated_bytes();
}

bool ChunkTask::step(const tokenizers::StepResources& resources) {
  if (!has_room_) {
    has_room_ = chunker_.measure_room(resources);
  } else if (found_) {
    if (request_->return_input_ids) {
      const std::string_view text = request_->texts[row()];
      if (!id_counter_.count(text.substr(found_->begin, found_->end - found_->begin), resources)) {
        return false;
      }
      id_counter_.append_ids(result_.ids);
    }
    add_chunk(*found_);
    found_.reset();
  } else if (!is_in_text_) {
    if (row() == request_->texts.size()) return true;
    begin_text();
  } else if (is_text_done()) {
    result_.text_ends.push_back(result_.chunks.size());
    is_in_text_ = false;
  } else {
    found_ = chunker_.step(resources);
  }
  return false;
}

void ChunkTask::begin_text() {
  chunker_.begin_text(request_->texts[row()],
                      request_->is_batch ? "text[" + std::to_string(row()) + ']' : "text");
  first_chunk_ = result_.chunks.size();
  is_in_text_ = true;
}

bool ChunkTask::is_text_done() const noexcept {
  return chunker_.is_text_done() || result_.chunks.size() - first_chunk_ == plan_.max_chunks;
}

void ChunkTask::add_chunk(const Chunker::Chunk& chunk) {
  const ChunkedTexts::Chunk before =
      result_.chunks.size() > first_chunk_ ? result_.chunks.back() : ChunkedTexts::Chunk{};
  const std::size_t joint = before.bytes.end;
  check_output(chunk, joint - chunk.begin);

  const std::string_view text = request_->texts[row()];
  const tokenizers::OffsetUnit unit = request_->options.offset_unit.value_or(tokenizers::OffsetUnit::kChar);
  result_.chunks.push_back(
      {{static_cast<std::uint32_t>(chunk.begin), static_cast<std::uint32_t>(chunk.end)},
       {before.offset.end - length_in(unit, text.substr(chunk.begin, joint - chunk.begin)),
        before.offset.end + length_in(unit, text.substr(joint, chunk.end - joint))},
       static_cast<std::uint32_t>(chunk.count)});
}

void ChunkTask::check_output(const Chunker::Chunk& chunk, std::size_t overlap_bytes) {
  tokens_ += chunk.count;
  if (std::max(tokens_, result_.chunks.size() + 1) > max_output_tokens_) {
    throw InputError("the chunks would hold more than the limit of " +
                     std::to_string(max_output_tokens_) +
                     " tokens, prefixes and overlaps included");
  }
  repeated_bytes_ += plan_.prefix.size() + overlap_bytes;
  if (repeated_bytes_ / kRepeatedBytesPerToken > max_output_tokens_) {
    throw InputError(
        "the prefixes and overlaps of the chunks would come to more than the limit of " +
        std::to_string(kRepeatedBytesPerToken * max_output_tokens_) + " bytes");
  }
}

void ChunkTask::count() const noexcept {
  std::size_t text_bytes = 0;
  for (const std::string_view text : request_->texts) text_bytes += text.size();
  Model::Counters& counters = request_->model->counters();
  counters.tokens.fetch_add(tokens_, std::memory_order_relaxed);
  counters.text_bytes.fetch_add(text_bytes, std::memory_order_relaxed);
}

}  // namespace tokserve::core
