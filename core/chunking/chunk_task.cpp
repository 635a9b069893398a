#include "core/chunking/chunk_task.hpp"

#include <algorithm>
#include <span>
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

const ChunkedTexts& ChunkTask::run(const ChunkRequest& request, const config::Limits& limits,
                                   TaskContext& context) {
  request_ = &request;
  plan_ = plan_chunking(request);
  max_output_tokens_ = limits.max_output_tokens;
  tokens_ = repeated_bytes_ = title_bytes_ = 0;
  result_.chunks.clear();
  result_.text_ends.clear();
  result_.headings.clear();
  result_.ids.clear();
  chunker_.start(*request.model, plan_, context);
  id_counter_.start(*request.model, plan_.options, plan_.prefix, context);

  std::size_t text_bytes = 0;
  for (std::size_t row = 0; row < request.texts.size(); ++row) {
    chunk_text(row);
    text_bytes += request.texts[row].size();
    context.checkpoint();
  }
  context.finish(*request.model, {tokens_, text_bytes});
  return result_;
}

std::size_t ChunkTask::allocated_bytes() const noexcept {
  return chunker_.allocated_bytes() + id_counter_.allocated_bytes() +
         result_.chunks.allocated_bytes() + result_.text_ends.allocated_bytes() +
         result_.headings.capacity() * sizeof(std::string) + title_bytes_ +
         result_.ids.allocated_bytes();
}

void ChunkTask::chunk_text(std::size_t row) {
  const std::string_view text = request_->texts[row];
  chunker_.begin_text(text, request_->is_batch ? "text[" + std::to_string(row) + ']' : "text");
  path_ = {};
  for (std::size_t count = 0; !chunker_.is_text_done() && count != plan_.max_chunks; ++count) {
    add_chunk(text, chunker_.next(), count > 0 ? result_.chunks.back() : ChunkedTexts::Chunk{});
  }
  result_.text_ends.push_back(result_.chunks.size());
}

void ChunkTask::add_chunk(std::string_view text, const Chunker::Chunk& chunk,
                          ChunkedTexts::Chunk before) {
  const std::size_t joint = before.bytes.end;
  update_path(text);
  check_output(chunk, plan_.prefix.size() + (joint - chunk.begin) + path_.bytes);

  const tokenizers::OffsetUnit unit =
      request_->options.offset_unit.value_or(tokenizers::OffsetUnit::kChar);
  result_.chunks.push_back(
      {{static_cast<std::uint32_t>(chunk.begin), static_cast<std::uint32_t>(chunk.end)},
       {before.offset.end - length_in(unit, text.substr(chunk.begin, joint - chunk.begin)),
        before.offset.end + length_in(unit, text.substr(joint, chunk.end - joint))},
       static_cast<std::uint32_t>(chunk.count),
       path_.size,
       result_.headings.size() - path_.size,
       result_.ids.size()});
  if (plan_.return_input_ids) {
    static_cast<void>(id_counter_.count(text.substr(chunk.begin, chunk.end - chunk.begin)));
    id_counter_.append_ids(result_.ids);
  }
}

void ChunkTask::update_path(std::string_view text) {
  const std::uint32_t heading = chunker_.heading();
  if (heading == path_.heading) return;
  const std::size_t first = result_.headings.size();
  chunker_.outline().append_path(text, heading, result_.headings);
  path_ = {heading, static_cast<std::uint32_t>(result_.headings.size() - first), 0};
  for (const std::string& title : std::span(result_.headings).subspan(first))
    path_.bytes += title.size();
  title_bytes_ += path_.bytes;
}

void ChunkTask::check_output(const Chunker::Chunk& chunk, std::size_t repeated_bytes) {
  tokens_ += chunk.count;
  if (std::max(tokens_, result_.chunks.size() + 1) > max_output_tokens_) {
    throw InputError(ErrorCause::kOverLimit, "the chunks would hold more than the limit of " +
                                                 std::to_string(max_output_tokens_) +
                                                 " tokens, prefixes and overlaps included");
  }
  repeated_bytes_ += repeated_bytes;
  if (repeated_bytes_ / kRepeatedBytesPerToken > max_output_tokens_) {
    throw InputError(
        ErrorCause::kOverLimit,
        "the prefixes, overlaps and headings of the chunks would come to more than the limit of " +
            std::to_string(kRepeatedBytesPerToken * max_output_tokens_) + " bytes");
  }
}

}  // namespace tokserve::core
