#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/json_writer.hpp"
#include "bulk/row_sink.hpp"

namespace tokserve::bulk {
namespace {

// What is negative comes in runs, as the labels that are ignored do.
void append_signed_numbers(Output& out, std::span<const std::int32_t> numbers) {
  while (!numbers.empty()) {
    const std::int32_t first = numbers.front();
    const auto end = first < 0 ? std::ranges::find_if(
                                     numbers, [=](auto n) { return n != first; })
                               : std::ranges::find_if(numbers, [](auto n) { return n < 0; });
    const auto count = static_cast<std::size_t>(end - numbers.begin());
    if (first < 0) {
      const std::string element = std::to_string(first) + ',';
      append(out, element);
      repeat_last(out, element.size(), count);
    } else {
      append_numbers(out, {reinterpret_cast<const std::uint32_t*>(numbers.data()), count});
    }
    numbers = numbers.subspan(count);
  }
}

class PackedJsonSink final : public RowSink {
 public:
  PackedJsonSink(const RowDestination& to, const RowLayout& layout)
      : file_(to.outputs.add(to.path)), layout_(layout) {}

  void store(const RowBlock& block) override {
    text_.clear();
    std::size_t token = 0;
    std::size_t sequence = 0;
    for (std::size_t row = 0; row < block.row_lengths.size(); ++row) {
      text_.push_back('{');
      for (std::size_t i = 0; i < layout_.columns.size(); ++i) {
        open_list(layout_.columns[i]->name);
        append_signed_numbers(text_, block.values(i).subspan(token, block.row_lengths[row]));
        close_list();
      }
      if (layout_.has_length) append_list("length", {&block.row_lengths[row], 1});
      append_list("seq_lengths", {&block.seq_lengths[sequence], block.sequences_of_rows[row]});
      text_.back() = '}';
      text_.push_back('\n');
      token += block.row_lengths[row];
      sequence += block.sequences_of_rows[row];
    }
    file_.append(view(text_));
  }

 private:
  void open_list(std::string_view key) {
    append_json_string(text_, key);
    append(text_, ":[");
  }

  void close_list() {  // No list is empty.
    text_.back() = ']';
    text_.push_back(',');
  }

  void append_list(std::string_view key, std::span<const std::uint32_t> numbers) {
    open_list(key);
    append_numbers(text_, numbers);
    close_list();
  }

  OutputFile& file_;
  RowLayout layout_;
  Output text_;
};

}  // namespace

std::unique_ptr<RowSink> make_packed_json_sink(const RowDestination& to, const RowLayout& layout) {
  return std::make_unique<PackedJsonSink>(to, layout);
}

}  // namespace tokserve::bulk
