#include "tokenizers/encoding/tokens.hpp"

#include <algorithm>
#include <cstring>

namespace tokserve::tokenizers {
namespace {

// The values may be none at all, or stop before a block that is under way.
template <typename T>
void erase_from(Buffer<T>& values, std::size_t begin, std::size_t end) {
  if (values.size() >= end)
    values.set_end(std::copy(values.begin() + end, values.end(), values.begin() + begin));
}

template <typename T>
void append_from(Buffer<T>& values, const Buffer<T>& others, std::size_t begin, std::size_t end) {
  if (!others.empty()) values.append({others.begin() + begin, others.begin() + end});
}

}  // namespace

std::size_t Tokens::allocated_bytes() const noexcept {
  return ids.allocated_bytes() + offsets.allocated_bytes() + word_ids.allocated_bytes() +
         labels.allocated_bytes() + spellings.capacity() * sizeof(Spelling);
}

void Tokens::label_rest(bool is_labelled) {
  const std::size_t count = size() - labels.size();
  std::memset(labels.room(count), is_labelled ? 1 : 0, count);
  labels.resize(size());
}

void Tokens::append(const Tokens& others, std::size_t begin, std::size_t end) {
  for (auto spelling = std::ranges::lower_bound(others.spellings, begin, {}, &Spelling::index);
       spelling != others.spellings.end() && spelling->index < end; ++spelling) {
    spellings.push_back({size() + spelling->index - begin, spelling->text});
  }
  append_from(ids, others.ids, begin, end);
  append_from(offsets, others.offsets, begin, end);
  append_from(word_ids, others.word_ids, begin, end);
  append_from(labels, others.labels, begin, end);
}

void Tokens::erase(std::size_t begin, std::size_t end) {
  if (begin == end) return;
  erase_from(ids, begin, end);
  erase_from(offsets, begin, end);
  erase_from(word_ids, begin, end);
  erase_from(labels, begin, end);
  const auto from = [this](std::size_t index) {
    return std::ranges::lower_bound(spellings, index, {}, &Spelling::index);
  };
  for (auto later = spellings.erase(from(begin), from(end)); later != spellings.end(); ++later) {
    later->index -= end - begin;
  }
}

}  // namespace tokserve::tokenizers
