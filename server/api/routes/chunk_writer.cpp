#include "server/api/routes/chunk_writer.hpp"

#include <algorithm>

#include "base/json_writer.hpp"

namespace tokserve::api {
namespace {

constexpr std::size_t kTextBytesPerStep = 64 * kKiB;
constexpr std::size_t kIdsPerStep = 16384;

}  // namespace

void ChunkWriter::start(const core::ChunkRequest& request, const core::ChunkedTexts& result) noexcept {
  *this = {};
  request_ = &request;
  result_ = &result;
}

bool ChunkWriter::step(Output& out) {
  switch (part_) {
    case Part::kOpening:
      append(out,
             request_->is_batch && !request_->texts.empty() ? R"({"chunks":[[)" : R"({"chunks":[)");
      part_ = Part::kBetweenChunks;
      break;
    case Part::kBetweenChunks: return write_between_chunks(out);
    case Part::kText: write_text(out); break;
    case Part::kIds: write_ids(out); break;
  }
  return false;
}

std::size_t ChunkWriter::likely_bytes() const noexcept {
  constexpr std::size_t kBytesPerId = 6;
  constexpr std::size_t kBytesAroundText = 64;
  std::size_t bytes = result_->ids.size() * kBytesPerId;
  for (const core::ChunkedTexts::Chunk& chunk : result_->chunks) {
    bytes += chunk.bytes.end - chunk.bytes.start + kBytesAroundText;
  }
  return bytes;
}

bool ChunkWriter::write_between_chunks(Output& out) {
  const Buffer<std::size_t>& text_ends = result_->text_ends;
  if (row_ == text_ends.size()) {
    append(out, "]}");
    return true;
  }
  if (next_chunk_ == text_ends[row_]) {
    ++row_;
    if (request_->is_batch) append(out, row_ < text_ends.size() ? "],[" : "]");
    return false;
  }
  const bool is_first = next_chunk_ == (row_ == 0 ? 0 : text_ends[row_ - 1]);
  append(out, is_first ? R"({"text":")" : R"(,{"text":")");
  const Offset bytes = result_->chunks[next_chunk_].bytes;
  unwritten_text_ = request_->texts[row_].substr(bytes.start, bytes.end - bytes.start);
  part_ = Part::kText;
  return false;
}

void ChunkWriter::write_text(Output& out) {
  const std::string_view some = unwritten_text_.substr(0, kTextBytesPerStep);
  append_json_escaped(out, some);
  unwritten_text_.remove_prefix(some.size());
  if (!unwritten_text_.empty()) return;

  const core::ChunkedTexts::Chunk& chunk = result_->chunks[next_chunk_++];
  append(out, R"(","start":)");
  append_number(out, chunk.offset.start);
  append(out, R"(,"end":)");
  append_number(out, chunk.offset.end);
  append(out, R"(,"count":)");
  append_number(out, chunk.count);
  if (request_->return_input_ids) {
    append(out, R"(,"input_ids":[)");
    unwritten_ids_ = {result_->ids.data() + next_id_, chunk.count};
    next_id_ += chunk.count;
    part_ = Part::kIds;
  } else {
    out.push_back('}');
    part_ = Part::kBetweenChunks;
  }
}

void ChunkWriter::write_ids(Output& out) {
  const auto some = unwritten_ids_.first(std::min(unwritten_ids_.size(), kIdsPerStep));
  append_numbers(out, some);
  unwritten_ids_ = unwritten_ids_.subspan(some.size());
  if (!unwritten_ids_.empty()) return;
  if (!some.empty()) out.pop_back();  // The last comma.
  append(out, "]}");
  part_ = Part::kBetweenChunks;
}

}  // namespace tokserve::api
