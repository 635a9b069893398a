#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "bulk/row_sink.hpp"

namespace tokserve::bulk {

// What the formats of pretraining share: a file of nothing but ids, of 2 or 4 bytes, and an index
// that each lays out in its own way. Whatever else the rows have goes in arrays beside them.
class IndexedSink : public RowSink {
 public:
  void store(const RowBlock& block) override;
  void complete() override { others_->complete(); }
  void carry(RunState& state) override { others_->carry(state); }

 protected:
  IndexedSink(const RowDestination& to, const RowLayout& layout, std::size_t id_bytes);

  // As OutputSet::add(), but it refuses a stream.
  [[nodiscard]] static OutputFile& add_file(OutputSet& outputs, const std::string& path);
  [[nodiscard]] std::size_t id_bytes() const noexcept { return id_bytes_; }

 private:
  std::size_t id_bytes_;
  OutputFile& ids_;
  std::unique_ptr<RowSink> others_;
  Buffer<std::uint16_t> narrow_ids_;
};

}  // namespace tokserve::bulk
