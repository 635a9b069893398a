#include "bulk/arrow/arrow_sink.hpp"

#include <algorithm>
#include <cstdint>
#include <future>
#include <string>
#include <string_view>
#include <utility>

#include "base/errors.hpp"
#include "base/process.hpp"
#include "bulk/arrow/row_group.hpp"
#include "config/settings.hpp"
#include "core/json/column_layout.hpp"

namespace tokserve::bulk {
namespace {

std::vector<JsonType> joined_types(std::vector<JsonType> kept, const std::vector<JsonType>& own) {
  kept.insert(kept.end(), own.begin(), own.end());
  return kept;
}

void refuse_clashing_columns(const RowDestination& to, const core::ArrowData& batch) {
  const core::ArrowType type = core::ArrowType::of(*batch.schema());
  for (const core::ArrowType& own : std::span(type.children).subspan(to.arrow->kept_types.size())) {
    if (std::ranges::count(to.kept, own.name) == 0) continue;
    throw config::SettingsError("--keep " + own.name +
                                " would clash with the output's own column of that name");
  }
}

// A library cannot go on with a file that another process began. So a resumable run also keeps its
// blocks in a journal, from which the next process writes the file anew.
class ArrowSink final : public RowSink {
 public:
  ArrowSink(const RowDestination& to, const RowLayout& layout, const std::vector<JsonType>& own)
      : outputs_(to.outputs),
        name_(to.path == "-" ? "standard output" : to.path),
        file_(to.outputs.add(to.path)),
        types_(joined_types(to.arrow->kept_types, own)),
        grouper_(layout, types_, to.arrow->kept_sources != nullptr) {
    const core::ArrowData empty = grouper_.take().batch;
    refuse_clashing_columns(to, empty);
    explaining([&] {
      writer_ = to.arrow->library.create(to.arrow->format, empty, to.arrow->kept_sources.get());
    });
    if (!to.outputs.is_resumable()) return;
    file_.start_anew_on_resume();
    journal_ = &to.outputs.add_work_file();
  }

  void store(const RowBlock& block) override {
    if (journal_ != nullptr && outputs_.expects_checkpoints()) add_to_journal(block);
    add(block);
  }

  void complete() override {
    explaining([&] {
      if (!grouper_.is_empty()) start_group();
      finish_group();
      writer_->close(store_);
    });
  }

  void carry(RunState& state) override {
    if (state.is_restoring()) replay_journal();
  }

 private:
  void add(const RowBlock& block) {
    explaining([&] { grouper_.add(block, [this] { start_group(); }); });
  }

  // On a thread of its own, or the workers would run out of blocks meanwhile.
  void start_group() {
    finish_group();
    written_ = std::async(std::launch::async, [this, group = grouper_.take()] {
      name_this_thread("tokserve-arrow");
      writer_->write(group.batch, group.kept, store_);
    });
  }

  void finish_group() {
    if (written_.valid()) written_.get();
  }

  void add_to_journal(const RowBlock& block) {
    RunState state;
    const_cast<RowBlock&>(block).carry(state);  // Saving changes nothing.
    const std::uint64_t size = state.saved().size();
    journal_->append(core::bytes_of(&size, 1));
    journal_->append(state.saved());
  }

  void replay_journal() {
    RowBlock block;
    Output saved;
    for (std::uint64_t at = 0; at < journal_->size(); at += sizeof at + saved.size()) {
      std::uint64_t size = 0;
      journal_->read_at(at, {reinterpret_cast<char*>(&size), sizeof size});
      saved.resize(size);
      journal_->read_at(at + sizeof size, saved);
      RunState state(view(saved));
      block.carry(state);
      add(block);
    }
  }

  void explaining(const auto& work) const {
    try {
      work();
    } catch (const InputError& error) {
      throw BulkError("cannot write " + name_ + ": " + error.what());
    }
  }

  const OutputSet& outputs_;
  std::string name_;
  OutputFile& file_;
  OutputFile* journal_ = nullptr;
  std::vector<JsonType> types_;
  RowGrouper grouper_;
  std::unique_ptr<ArrowWriter> writer_;
  ArrowWriter::Store store_ = [this](std::string_view bytes) { file_.append(bytes); };
  std::future<void> written_;  // Its end waits for the thread, which uses the writer and the file.
};

}  // namespace

std::unique_ptr<RowSink> make_arrow_sink(const RowDestination& to, const RowLayout& layout,
                                         const std::vector<JsonType>& own_types) {
  return std::make_unique<ArrowSink>(to, layout, own_types);
}

}  // namespace tokserve::bulk
