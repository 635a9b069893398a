#include "python/arrow_files.hpp"

#include <nanobind/nanobind.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/errors.hpp"
#include "base/process.hpp"
#include "base/utf8.hpp"
#include "python/capsules.hpp"
#include "python/strings.hpp"

namespace tokserve::python {
namespace {

// A library's message may run over several lines, and quote a damaged file.
std::string one_line_of(const nb::python_error& error) {
  const nb::str text(error.value());
  std::string line =
      utf8::repair(nb::cast<nb::bytes>(text.attr("encode")("utf-8", "replace")).c_str());
  std::ranges::replace_if(line, [](char letter) { return utf8::byte(letter) < ' '; }, ' ');
  line.erase(line.find_last_not_of(' ') + 1);
  return line.empty() ? nb::type_name(error.type()).c_str() : line;
}

// `work` must return no Python object.
auto with_python(const auto& work) {
  const nb::gil_scoped_acquire lock;
  try {
    return work();
  } catch (const nb::python_error& error) {
    throw InputError(one_line_of(error));
  }
}

// A Python object that any thread may let go of.
class Held {
 public:
  explicit Held(nb::object object) noexcept : object_(std::move(object)) {}
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held() {
    const nb::gil_scoped_acquire lock;
    object_.reset();
  }

  [[nodiscard]] const nb::object& object() const noexcept { return object_; }

 private:
  nb::object object_;
};

nb::list list_of_names(std::span<const std::string> names) {
  nb::list list;
  for (const std::string& name : names) list.append(make_string_of_bytes(name));
  return list;
}

nb::capsule stream_of_batch(const core::ArrowData& batch) {
  return capsule_of(core::stream_of({batch}));
}

class PyarrowFile final : public bulk::ArrowFile, public Held {
 public:
  using Held::Held;

  std::vector<std::string> column_names() override {
    return with_python([&] {
      std::vector<std::string> names;
      for (const nb::handle name : object().attr("column_names")()) {
        names.push_back(read_string(name, "a column's name"));
      }
      return names;
    });
  }
  void select(std::span<const std::string> columns) override {
    with_python([&] { object().attr("select")(list_of_names(columns)); });
  }
  std::uint64_t count_rows(bool is_exact) override {
    return with_python(
        [&] { return nb::cast<std::uint64_t>(object().attr("count_rows")(is_exact)); });
  }
  void start(bulk::RowRange rows) override {
    with_python([&] { object().attr("start")(rows.begin, rows.end); });
  }
  std::optional<bulk::ArrowBatch> next() override {
    return with_python([&]() -> std::optional<bulk::ArrowBatch> {
      const nb::object batch = object().attr("next")();
      if (batch.is_none()) return std::nullopt;
      core::Owned<ArrowArrayStream> stream =
          take_stream(nb::cast<nb::capsule>(batch.attr("__arrow_c_stream__")()));
      return bulk::ArrowBatch{core::ArrowType::of(*core::schema_of(*stream)),
                              core::next_of(*stream)};
    });
  }
};

class PyarrowKept final : public bulk::KeptSources, public Held {
 public:
  using Held::Held;

  void add(const std::string& name, std::unique_ptr<bulk::ArrowFile> file) override {
    with_python([&] {
      object().attr("add")(make_string_of_bytes(name), dynamic_cast<Held&>(*file).object());
    });
  }
};

class PyarrowWriter final : public bulk::ArrowWriter, public Held {
 public:
  using Held::Held;

  void write(const core::ArrowData& batch, std::span<const bulk::PickedRows> kept,
             const Store& store) override {
    with_python([&] {
      nb::list picked;
      for (const auto& [source, rows] : kept) {
        picked.append(nb::make_tuple(source, nb::bytes(rows.data(), rows.size() * sizeof rows[0])));
      }
      store_each(object().attr("write")(stream_of_batch(batch), picked), store);
    });
  }
  void close(const Store& store) override {
    with_python([&] { store_each(object().attr("close")(), store); });
  }

 private:
  static void store_each(const nb::object& parts, const Store& store) {
    for (const nb::handle part : parts) {
      const nb::object buffer = checked(PyMemoryView_FromObject(part.ptr()));
      const Py_buffer& held = *PyMemoryView_GET_BUFFER(buffer.ptr());
      const nb::gil_scoped_release unlocked;
      store({static_cast<const char*>(held.buf), static_cast<std::size_t>(held.len)});
    }
  }
};

class PyarrowLibrary final : public bulk::ArrowLibrary {
 public:
  void load() override {
    keep_freed_buffers();  // The launcher makes pyarrow use malloc().
    with_python([] { nb::module_::import_("tokserve._arrow_input"); });
  }
  std::unique_ptr<bulk::ArrowFile> open(const std::string& path,
                                        bulk::InputFormat format) override {
    const char* const type = format == bulk::InputFormat::kParquet ? "ParquetInput" : "IpcInput";
    return with_python([&] {
      return std::make_unique<PyarrowFile>(nb::module_::import_("tokserve._arrow_input")
                                               .attr(type)(nb::bytes(path.data(), path.size())));
    });
  }
  std::unique_ptr<bulk::KeptSources> keep(std::span<const std::string> names) override {
    return with_python([&] {
      return std::make_unique<PyarrowKept>(
          nb::module_::import_("tokserve._arrow_kept").attr("KeptColumns")(list_of_names(names)));
    });
  }
  std::unique_ptr<bulk::ArrowWriter> create(bulk::ArrowFormat format,
                                            const core::ArrowData& empty_batch,
                                            bulk::KeptSources* kept) override {
    constexpr std::array kNames = {"parquet", "file", "stream"};  // As ArrowFormat has them.
    return with_python([&] {
      const nb::object sources = kept != nullptr ? dynamic_cast<Held&>(*kept).object() : nb::none();
      return std::make_unique<PyarrowWriter>(
          nb::module_::import_("tokserve._arrow_output")
              .attr("Writer")(kNames[static_cast<std::size_t>(format)],
                              stream_of_batch(empty_batch), sources));
    });
  }
};

}  // namespace

std::unique_ptr<bulk::ArrowLibrary> make_pyarrow_library() {
  return std::make_unique<PyarrowLibrary>();
}

}  // namespace tokserve::python
