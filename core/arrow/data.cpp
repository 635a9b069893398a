#include "core/arrow/data.hpp"

#include <algorithm>
#include <cerrno>
#include <new>

#include "base/errors.hpp"

namespace tokserve::core {
namespace {

Buffer<std::uint8_t> bitmap_of(std::span<const std::uint8_t> values) {
  Buffer<std::uint8_t> bits;
  bits.resize((values.size() + 7) / 8);
  std::ranges::fill(bits, 0);
  for (std::size_t i = 0; i < values.size(); ++i) {
    bits[i / 8] |= static_cast<std::uint8_t>((values[i] != 0 ? 1U : 0U) << (i % 8));
  }
  return bits;
}

Buffer<std::int32_t> offsets_of(std::span<const std::uint32_t> lengths) {
  Buffer<std::int32_t> offsets;
  offsets.resize(lengths.size() + 1);
  offsets[0] = 0;
  std::size_t end = 0;
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    end += lengths[i];
    offsets[i + 1] = static_cast<std::int32_t>(end);
  }
  if (end > ArrowData::kMostItems) throw InputError("a row is too long for an Arrow list");
  return offsets;
}

// What an exported struct points to. A consumer may move a child out, and release it apart.
template <typename Struct>
struct Exported {
  std::string format;
  std::string name;
  std::vector<std::shared_ptr<const void>> memory;
  std::vector<const void*> buffers;
  std::vector<Owned<Struct>> children;
  std::vector<Struct*> addresses;

  [[nodiscard]] Struct** list_children() {
    for (Owned<Struct>& child : children) addresses.push_back(child.get());
    return addresses.data();
  }
};

struct ExportedStream {
  std::vector<ArrowData> batches;
  std::size_t next = 0;
};

template <typename Private, typename Struct>
void release_exported(Struct* exported) noexcept {
  delete static_cast<Private*>(exported->private_data);
  exported->release = nullptr;
}

// No exception may reach the consumer.
template <typename Struct>
int answer_consumer(ArrowArrayStream* stream, Struct* out) noexcept {
  auto& [batches, next] = *static_cast<ExportedStream*>(stream->private_data);
  try {
    if constexpr (std::is_same_v<Struct, ArrowSchema>) {
      batches[0].schema().give_to(*out);
    } else {
      (next < batches.size() ? batches[next++].array() : Owned<ArrowArray>()).give_to(*out);
    }
    return 0;
  } catch (const std::bad_alloc&) {
    return ENOMEM;
  }
}

}  // namespace

ArrowData ArrowData::booleans(std::span<const std::uint8_t> values) {
  return {"b", values.size(), {nullptr, share(bitmap_of(values))}};
}

ArrowData ArrowData::strings(Buffer<char> bytes, std::span<const std::uint32_t> lengths) {
  return {"u", lengths.size(), {nullptr, share(offsets_of(lengths)), share(std::move(bytes))}};
}

ArrowData ArrowData::lists(ArrowData items, std::span<const std::uint32_t> lengths) {
  ArrowData data("+l", lengths.size(), {nullptr, share(offsets_of(lengths))});
  items.name_ = "item";
  data.children_.push_back(std::move(items));
  return data;
}

ArrowData ArrowData::record(std::vector<std::pair<std::string, ArrowData>> columns,
                            std::size_t rows) {
  ArrowData data("+s", rows, std::vector<Memory>(1));
  for (auto& [name, column] : columns) {
    column.name_ = std::move(name);
    data.children_.push_back(std::move(column));
  }
  return data;
}

void ArrowData::set_nulls(std::span<const std::uint8_t> is_valid) {
  nulls_ = static_cast<std::size_t>(std::ranges::count(is_valid, 0));
  buffers_[0] = nulls_ == 0 ? nullptr : share(bitmap_of(is_valid));
}

Owned<ArrowSchema> ArrowData::schema() const {
  constexpr std::int64_t kNullable = 2;
  auto held = std::make_unique<Exported<ArrowSchema>>();
  held->format = format_;
  held->name = name_;
  for (const ArrowData& child : children_) held->children.push_back(child.schema());
  ArrowSchema made{.format = held->format.c_str(),
                   .name = held->name.c_str(),
                   .metadata = nullptr,
                   .flags = kNullable,
                   .n_children = std::ssize(children_),
                   .children = held->list_children(),
                   .dictionary = nullptr,
                   .release = release_exported<Exported<ArrowSchema>>,
                   .private_data = held.release()};
  return Owned<ArrowSchema>::take(made);
}

Owned<ArrowArray> ArrowData::array() const {
  auto held = std::make_unique<Exported<ArrowArray>>();
  held->memory = buffers_;
  for (const Memory& buffer : buffers_) held->buffers.push_back(buffer.get());
  for (const ArrowData& child : children_) held->children.push_back(child.array());
  ArrowArray made{.length = static_cast<std::int64_t>(size_),
                  .null_count = static_cast<std::int64_t>(nulls_),
                  .offset = 0,
                  .n_buffers = std::ssize(buffers_),
                  .n_children = std::ssize(children_),
                  .buffers = held->buffers.data(),
                  .children = held->list_children(),
                  .dictionary = nullptr,
                  .release = release_exported<Exported<ArrowArray>>,
                  .private_data = held.release()};
  return Owned<ArrowArray>::take(made);
}

Owned<ArrowArrayStream> stream_of(std::vector<ArrowData> batches) {
  ArrowArrayStream made{
      .get_schema = answer_consumer<ArrowSchema>,
      .get_next = answer_consumer<ArrowArray>,
      .get_last_error = [](ArrowArrayStream* /*stream*/) -> const char* { return nullptr; },
      .release = release_exported<ExportedStream>,
      .private_data = new ExportedStream{std::move(batches)}};
  return Owned<ArrowArrayStream>::take(made);
}

}  // namespace tokserve::core
