#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/number_text.hpp"
#include "bulk/indexed_sink.hpp"
#include "core/json/column_layout.hpp"

namespace tokserve::bulk {
namespace {

// Three digits and a prefix, as in "12.3 kT".
std::string tokens_in_metric(std::uint64_t tokens) {
  if (tokens == 0) return "0.00 T";
  const std::size_t exponent = std::to_string(tokens).size() - 1;
  std::size_t thousands = exponent / 3;
  double unit = 1;
  for (std::size_t i = 0; i < thousands; ++i) unit *= 1000;
  const int decimals = 2 - static_cast<int>(exponent % 3);
  std::string number = with_decimals(static_cast<double>(tokens) / unit, decimals);
  // Rounding may have added a digit.
  if (number == "1000") {
    number = "1.00";
    ++thousands;
  }
  if (number == "10.00") number = "10.0";
  if (number == "100.0") number = "100";
  constexpr std::string_view kPrefixes = " kMGTPE";
  return number + ' ' + std::string(kPrefixes.substr(thousands, thousands > 0 ? 1 : 0)) + 'T';
}

// The index has the end of each row, counted in tokens, and the loss file a byte for each token.
class DatatroveSink final : public IndexedSink {
 public:
  DatatroveSink(const RowDestination& to, const RowLayout& layout, std::size_t id_bytes,
                std::string tokenizer_name)
      : IndexedSink(to, layout, id_bytes),
        tokenizer_name_(std::move(tokenizer_name)),
        index_(add_file(to.outputs, to.path + ".index")),
        metadata_(add_file(to.outputs, to.path + ".metadata")),
        labels_(layout.find("labels")),
        masks_(layout.find("assistant_masks")) {
    if (labels_ || masks_) {
      loss_ = &add_file(to.outputs, to.path + ".loss");
    } else {
      to.outputs.add_left_out(to.path + ".loss");
    }
  }

  void store(const RowBlock& block) override {
    IndexedSink::store(block);
    ends_.clear();
    for (const std::uint32_t length : block.row_lengths) ends_.push_back(tokens_ += length);
    index_.append(core::bytes_of(ends_.data(), ends_.size()));
    if (loss_ == nullptr) return;
    const std::span<const std::int32_t> values = block.values(masks_ ? *masks_ : *labels_);
    const std::int32_t least = masks_ ? 1 : 0;
    losses_.resize(values.size());
    std::ranges::transform(values, losses_.data(),
                           [=](std::int32_t value) { return static_cast<char>(value >= least); });
    loss_->append(view(losses_));
  }

  void complete() override {
    IndexedSink::complete();
    metadata_.append(tokenizer_name_ + '|' + std::to_string(id_bytes()) + '\n' +
                     std::to_string(tokens_) + '\n' + tokens_in_metric(tokens_));
  }

  void carry(RunState& state) override {
    IndexedSink::carry(state);
    state(tokens_);
  }

 private:
  std::string tokenizer_name_;
  OutputFile& index_;
  OutputFile& metadata_;
  std::optional<std::size_t> labels_;  // Columns.
  std::optional<std::size_t> masks_;
  OutputFile* loss_ = nullptr;

  std::uint64_t tokens_ = 0;
  std::vector<std::uint64_t> ends_;
  Output losses_;
};

}  // namespace

std::unique_ptr<RowSink> make_datatrove_sink(const RowDestination& to, const RowLayout& layout,
                                             const tokenizers::Tokenizer& tokenizer,
                                             std::string tokenizer_name) {
  const bool is_narrow =
      std::max<std::size_t>(tokenizer.vocabulary_size(), tokenizer.id_limit()) <= UINT16_MAX + 1;
  return std::make_unique<DatatroveSink>(to, layout, is_narrow ? 2 : 4, std::move(tokenizer_name));
}

}  // namespace tokserve::bulk
