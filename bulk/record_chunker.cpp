#include "bulk/record_chunker.hpp"

#include <algorithm>
#include <cstdint>

#include "base/json_writer.hpp"
#include "base/utf8.hpp"
#include "bulk/document_format.hpp"
#include "core/chunking/chunk_json.hpp"

namespace tokserve::bulk {

RecordChunker::RecordChunker(const Setup& setup)
    : setup_(setup),
      fields_({.names = setup.columns, .first_kept = 1}, setup.settings.kernel),
      request_(setup.request) {}

void RecordChunker::convert(const Record& record, core::TaskContext& context, BlockOutput& out) {
  if (!fields_.read(record)) return;
  if (record.source.file != file_) enter(record.source);
  // A document whose lines end in CR alone reads as one with LF, as one with CRLF does.
  const RecordSyntax& syntax = record.source.syntax;
  if (syntax.format == InputFormat::kFiles && syntax.folds_crlf && syntax.newline == '\r') {
    std::ranges::replace(record.text, '\r', '\n');
  }
  request_.texts.assign(1, fields_.text(0));
  const core::ChunkedTexts& result = task_.run(request_, setup_.settings.limits, context);

  std::uint32_t index = 0;
  result.for_each_chunk(request_, 0, [&](const core::ChunkView& chunk) {
    append(out.text, view(opening_));
    fields_.append_kept(out.text);
    append(out.text, R"("index":)");
    append_number(out.text, index++);
    out.text.push_back(',');
    core::append_chunk_fields(out.text, chunk);
    append(out.text, "}\n");
    out.rows.row_lengths.push_back(static_cast<std::uint32_t>(chunk.count));
  });
  out.rows.rows_of_records.push_back(index);
}

void RecordChunker::enter(const RecordSource& source) {
  file_ = source.file;
  request_.chunking.format = setup_.request.chunking.format;
  if (!request_.chunking.format && source.syntax.format == InputFormat::kFiles) {
    request_.chunking.format = document_format(*file_);
  }
  opening_.clear();
  opening_.push_back('{');
  const std::span<const std::string> kept = setup_.columns.subspan(1);
  if (file_->is_argument || std::ranges::find(kept, "file") != kept.end()) return;
  append(opening_, R"("file":)");
  append_json_string(opening_, utf8::repair(file_->name));
  opening_.push_back(',');
}

}  // namespace tokserve::bulk
