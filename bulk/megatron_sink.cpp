#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "bulk/indexed_sink.hpp"
#include "bulk/megatron.hpp"
#include "core/json/column_layout.hpp"

namespace tokserve::bulk {
namespace {

// Each row is a document of one sequence. Only the lengths are written as the rows come, and the
// rest of the index is made from them at the end, so nothing is held in memory.
class MegatronSink final : public IndexedSink {
 public:
  MegatronSink(const RowDestination& to, const RowLayout& layout, std::size_t id_bytes)
      : IndexedSink(to, layout, id_bytes),
        index_(add_file(to.outputs, megatron::index_of(to.path))) {
    index_.append(header());
  }

  void store(const RowBlock& block) override {
    IndexedSink::store(block);
    index_.append(core::bytes_of(block.row_lengths.data(), block.row_lengths.size()));
    rows_ += block.row_lengths.size();
  }

  void complete() override {
    IndexedSink::complete();
    append_first_bytes();
    append_document_bounds();
    index_.overwrite_start(header());
  }

  void carry(RunState& state) override {
    IndexedSink::carry(state);
    state(rows_);
  }

 private:
  static constexpr std::uint64_t kStep = 65'536;

  [[nodiscard]] std::string header() const {
    const megatron::Header header{
        .id_type = id_bytes() == 2 ? megatron::IdType::kUint16 : megatron::IdType::kInt32,
        .sequences = rows_,
        .document_bounds = rows_ + 1};
    return std::string(megatron::kMagic).append(core::bytes_of(&header, 1));
  }

  void append_first_bytes() {
    std::vector<std::uint32_t> lengths;
    std::vector<std::uint64_t> first_bytes;
    std::uint64_t byte = 0;
    for (std::uint64_t row = 0; row < rows_; row += kStep) {
      lengths.resize(std::min(kStep, rows_ - row));
      index_.read_at(megatron::kHeaderBytes + row * sizeof lengths[0],
                     {reinterpret_cast<char*>(lengths.data()), lengths.size() * sizeof lengths[0]});
      first_bytes.clear();
      for (const std::uint32_t length : lengths) {
        first_bytes.push_back(std::exchange(byte, byte + length * id_bytes()));
      }
      index_.append(core::bytes_of(first_bytes.data(), first_bytes.size()));
    }
  }

  void append_document_bounds() {
    std::vector<std::uint64_t> bounds;
    for (std::uint64_t row = 0; row <= rows_; row += kStep) {
      bounds.resize(std::min(kStep, rows_ + 1 - row));
      std::iota(bounds.begin(), bounds.end(), row);
      index_.append(core::bytes_of(bounds.data(), bounds.size()));
    }
  }

  OutputFile& index_;
  std::uint64_t rows_ = 0;
};

}  // namespace

std::unique_ptr<RowSink> make_megatron_sink(const RowDestination& to, const RowLayout& layout,
                                            const tokenizers::Tokenizer& tokenizer) {
  constexpr std::size_t kLeastWideVocabulary = 65'500;  // As Megatron's preprocessing has it.
  const bool is_narrow =
      tokenizer.vocabulary_size() < kLeastWideVocabulary && tokenizer.id_limit() <= UINT16_MAX + 1;
  return std::make_unique<MegatronSink>(to, layout, is_narrow ? 2 : 4);
}

}  // namespace tokserve::bulk
