#include "chat/values/arena.hpp"

#include <algorithm>
#include <map>

namespace tokserve::chat {
namespace {

constexpr std::size_t kFirstBlockBytes = std::size_t{8} << 10U;
constexpr std::size_t kLargestKeptBlockBytes = std::size_t{256} << 10U;
constexpr std::size_t kLargestUsualBlockBytes = std::size_t{4} << 20U;

}  // namespace

void Arena::reset(MemoryGuard guard) {
  guard_ = std::move(guard);
  // Blocks double, so after a few like requests the last one holds a whole request.
  if (last_block_bytes_ > kLargestKeptBlockBytes) last_block_bytes_ = 0;
  blocks_.erase(blocks_.begin(), blocks_.end() - (last_block_bytes_ > 0 ? 1 : 0));
  next_ = blocks_.empty() ? nullptr : blocks_.back().memory.get();
  room_ = allocated_bytes_ = last_block_bytes_;
}

void Arena::add_block(std::size_t least_bytes) {
  const std::size_t bytes = std::max(
      least_bytes, std::clamp(2 * last_block_bytes_, kFirstBlockBytes, kLargestUsualBlockBytes));
  if (guard_) guard_(bytes);
  std::unique_ptr<char, FreeBlock> block(static_cast<char*>(::operator new(bytes)));
  blocks_.push_back({std::move(block), bytes});
  next_ = blocks_.back().memory.get();
  room_ = last_block_bytes_ = bytes;
  allocated_bytes_ += bytes;
}

Value Arena::string(std::string_view text) {
  const std::span<char> copy = allocate<char>(text.size());
  text.copy(copy.data(), copy.size());
  return Value::string({copy.data(), copy.size()});
}

Value Arena::list(std::span<const Value> items, Value::Kind kind) {
  const std::span<Value> copy = allocate<Value>(items.size());
  std::ranges::copy(items, copy.begin());
  return Value::list(copy, kind);
}

Value Arena::dict(std::span<const DictEntry> entries) {
  const std::span<DictEntry> copy = allocate<DictEntry>(entries.size());
  std::ranges::copy(entries, copy.begin());
  return dict_in_place(copy);
}

Value Arena::with(Value dict, std::string_view key, Value value) {
  const std::span<DictEntry> copy = allocate<DictEntry>(dict.entries().size() + 1);
  std::ranges::copy(dict.entries(), copy.begin());
  copy.back() = {Value::string(key), value};
  return dict_in_place(copy);
}

Value dict_in_place(std::span<DictEntry> entries) {
  constexpr std::size_t kMostToScan = 32;
  std::map<std::string_view, std::size_t> places;  // A tree, since clients choose the keys.
  std::size_t size = 0;
  for (const DictEntry entry : entries) {
    std::size_t place = 0;
    if (entries.size() > kMostToScan) {
      place = places.try_emplace(entry.key.text(), size).first->second;
    } else {
      while (place < size && entries[place].key.text() != entry.key.text()) ++place;
    }
    entries[place] = entry;
    if (place == size) ++size;
  }
  return Value::dict(entries.first(size));
}

}  // namespace tokserve::chat
