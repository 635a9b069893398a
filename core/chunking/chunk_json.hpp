#pragma once

#include <string>

#include "base/output.hpp"
#include "core/chunking/chunked_texts.hpp"

// The members of a chunk's JSON object, without the braces.
namespace tokserve::core {

void append_chunk_fields(Output& out, const ChunkView& chunk);

// The same, to a writer that may pause within a long value.
void write_chunk_fields(auto& out, const ChunkView& chunk) {
  out.text(R"("text":)");
  out.string(chunk.text);
  out.text(R"(,"start":)");
  out.number(chunk.offset.start);
  out.text(R"(,"end":)");
  out.number(chunk.offset.end);
  out.text(R"(,"count":)");
  out.number(chunk.count);
  if (chunk.headings) {
    out.text(R"(,"headings":[)");
    for (const std::string& heading : *chunk.headings) {
      if (&heading != chunk.headings->data()) out.text(",");
      out.string(heading);
    }
    out.text("]");
  }
  if (chunk.ids) {
    out.text(R"(,"input_ids":)");
    out.id_list(*chunk.ids);
  }
}

}  // namespace tokserve::core
