#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "base/offset.hpp"
#include "core/chunking/chunk_plan.hpp"
#include "tokenizers/encoding/tokens.hpp"

namespace tokserve::core {

// All that a front end gives of a chunk. It points into the request and the result.
struct ChunkView {
  std::string_view text;
  Offset offset;  // In the request's unit.
  std::uint32_t count;
  std::optional<std::span<const std::string>> headings;  // Of Markdown; the outermost is first.
  std::optional<std::span<const tokenizers::TokenId>> ids;
};

// The chunks of a request's texts, in order.
struct ChunkedTexts {
  struct Chunk {
    Offset bytes;
    Offset offset;  // The same, in the request's unit.
    std::uint32_t count;
    std::uint32_t heading_count;
    std::size_t first_heading;
    std::size_t first_id;
  };

  // Calls visit(const ChunkView&) for each chunk of one text of the request.
  void for_each_chunk(const ChunkRequest& request, std::size_t row, const auto& visit) const {
    for (std::size_t at = row == 0 ? 0 : text_ends[row - 1]; at < text_ends[row]; ++at) {
      const Chunk& chunk = chunks[at];
      const Offset bytes = chunk.bytes;
      ChunkView view{request.texts[row].substr(bytes.start, bytes.end - bytes.start), chunk.offset,
                     chunk.count, std::nullopt, std::nullopt};
      if (request.chunking.format == ChunkFormat::kMarkdown) {
        view.headings.emplace(headings.data() + chunk.first_heading, chunk.heading_count);
      }
      if (request.chunking.return_input_ids == true) {
        view.ids.emplace(ids.data() + chunk.first_id, chunk.count);
      }
      visit(view);
    }
  }

  Buffer<Chunk> chunks;
  Buffer<std::size_t> text_ends;      // For each text, the chunks up to and with it.
  std::vector<std::string> headings;  // One path after another. Neighbouring chunks share theirs.
  Buffer<tokenizers::TokenId> ids;    // Of one chunk after another, if they were asked for.
};

}  // namespace tokserve::core
