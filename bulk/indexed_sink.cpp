#include "bulk/indexed_sink.hpp"

#include <algorithm>
#include <span>

#include "config/settings.hpp"
#include "core/json/column_layout.hpp"

namespace tokserve::bulk {

IndexedSink::IndexedSink(const RowDestination& to, const RowLayout& layout, std::size_t id_bytes)
    : id_bytes_(id_bytes),
      ids_(add_file(to.outputs, to.path)),
      others_(make_side_arrays_sink(to, layout)) {}

OutputFile& IndexedSink::add_file(OutputSet& outputs, const std::string& path) {
  OutputFile& file = outputs.add(path);
  if (file.is_stream()) throw config::SettingsError(path + " must be a file, not a pipe or device");
  return file;
}

void IndexedSink::store(const RowBlock& block) {
  const std::span<const std::int32_t> ids = block.values(0);
  if (id_bytes_ == sizeof(std::int32_t)) {
    ids_.append(view(block.columns[0]));
  } else {
    narrow_ids_.resize(ids.size());
    std::ranges::transform(ids, narrow_ids_.data(),
                           [](std::int32_t id) { return static_cast<std::uint16_t>(id); });
    ids_.append(core::bytes_of(narrow_ids_.data(), narrow_ids_.size()));
  }
  others_->store(block);
}

}  // namespace tokserve::bulk
