#include "core/chunking/chunk_json.hpp"

#include <cstdint>
#include <span>
#include <string_view>

#include "base/json_writer.hpp"

namespace tokserve::core {
namespace {

struct ChunkAppender {
  void text(std::string_view text) const { append(out, text); }
  void string(std::string_view text) const { append_json_string(out, text); }
  void number(std::uint64_t number) const { append_number(out, number); }
  void id_list(std::span<const tokenizers::TokenId> ids) const {
    out.push_back('[');
    append_numbers(out, ids);
    if (!ids.empty()) out.pop_back();
    out.push_back(']');
  }

  Output& out;
};

}  // namespace

void append_chunk_fields(Output& out, const ChunkView& chunk) {
  const ChunkAppender appender{out};
  write_chunk_fields(appender, chunk);
}

}  // namespace tokserve::core
