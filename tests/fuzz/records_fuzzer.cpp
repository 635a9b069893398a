// Reads the fuzzer's bytes as a file of JSON records. Blocks, shards and kernels must change
// nothing, and the records and their values must be those that nlohmann/json finds, also in
// Arrow columns.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "bulk/arrow/json_columns.hpp"
#include "bulk/block_reader.hpp"
#include "bulk/json_record.hpp"
#include "bulk/json_scanner.hpp"
#include "core/arrow/value.hpp"
#include "core/json/value_writer.hpp"

namespace tokserve::test {
namespace {

using Json = nlohmann::json;
using Records = std::vector<std::string>;

void require(bool holds) {
  if (!holds) std::abort();
}

Json parsed(std::string_view text) { return Json::parse(text, nullptr, false); }

// Nothing if the file is refused. A record that is too large is empty.
std::optional<Records> records_of(const bulk::InputFile& file, std::size_t shards,
                                  const bulk::ReadOptions& options) try {
  Records records;
  for (std::size_t index = 0; index < shards; ++index) {
    const std::vector<bulk::InputPart> parts =
        bulk::parts_of_shard({&file, 1}, {index, shards}, true);
    bulk::BlockReader reader(parts, options, {});
    for (bulk::RecordBlock block; reader.next(block, options.block_bytes);) {
      const bulk::RecordSyntax& syntax = block.source->syntax;
      if (block.is_oversized) records.emplace_back();
      for (std::string_view rest = block.is_oversized ? "" : view(block.text); !rest.empty();) {
        const std::string_view whole = rest.substr(0, syntax.record_size(rest));
        records.emplace_back(syntax.without_ending(whole));
        rest.remove_prefix(whole.size());
      }
    }
  }
  return records;
} catch (const bulk::BulkError&) {
  return std::nullopt;
}

void check_pieces(std::string_view text, std::size_t piece_bytes) {
  bulk::ElementScanner scanner;
  std::size_t end = std::string_view::npos;
  for (std::size_t at = 0; at < text.size() && end == std::string_view::npos; at += piece_bytes) {
    end = scanner.find_end(text.substr(at, piece_bytes));
    if (end != std::string_view::npos) end += at;
  }
  require(end == bulk::ElementScanner().find_end(text));
}

// Whether it may hold what only the scanner lets pass.
bool may_be_lenient(std::string_view text) {
  const auto holds = [&](std::string_view part) { return text.find(part) != std::string::npos; };
  return holds("NaN") || holds("Infinity") || holds("\\") ||
         std::ranges::any_of(text, [](char letter) { return letter >= 0 && letter < ' '; });
}

void check_record(const std::string& record, tokenizers::Kernel kernel) {
  const std::array<std::string, 2> names = {"text", "id"};
  const Json expected = parsed(record);
  const bool is_plain = expected.is_object() && record.find('\0') == std::string::npos &&
                        expected.value("text", Json()).is_string() &&
                        !expected.value("id", Json()).is_null();
  std::string padded = record + std::string(core::JsonParser::kPadding, '"');
  bulk::JsonRecord reader({.names = names, .first_kept = 1}, kernel);
  bulk::FieldValue text;
  Output kept;
  try {
    reader.read({padded.data(), record.size()}, "it", {&text, 1}, kept);
  } catch (const InputError&) {
    require(!is_plain);
    return;
  }
  if (is_plain) {
    require((text.json ? text.json->string() : text.text) == expected["text"].get<std::string>());
    require(parsed('{' + std::string(view(kept)) + R"("":0})")["id"] == expected["id"]);
  } else if (!may_be_lenient(record)) {
    try {
      require(Json::parse(record).is_object());
    } catch (const Json::out_of_range&) {  // NOLINT(bugprone-empty-catch): a huge number is fine.
    }
  }
}

// Whether Arrow's value is the record's, but for the members that it fills in with null.
bool is_kept_as(const Json& given, const Json& kept) {
  if (given.is_object()) {
    const auto is_kept = [&](const auto& member) {
      return is_kept_as(given.value(member.key(), Json()), member.value());
    };
    const auto is_there = [&](const auto& member) { return kept.contains(member.key()); };
    const auto members = kept.items();
    const auto given_members = given.items();
    return kept.is_object() && std::all_of(members.begin(), members.end(), is_kept) &&
           std::all_of(given_members.begin(), given_members.end(), is_there);
  }
  if (!given.is_array()) return given == kept;
  return kept.is_array() &&
         std::equal(given.begin(), given.end(), kept.begin(), kept.end(), is_kept_as);
}

// The type that is found for a kept column must hold each of its values unchanged.
void check_types(const Records& records) {
  const std::array<std::string, 1> names = {"id"};
  bulk::JsonRecord reader({.names = names}, tokenizers::Kernel::kScalar);
  bulk::JsonTypeFinder finder(names);
  Records lines;
  for (const std::string& record : records) {
    std::string padded = record + std::string(core::JsonParser::kPadding, '"');
    Output kept;
    try {
      reader.read({padded.data(), record.size()}, "it", {}, kept);
    } catch (const InputError&) {
      continue;
    }
    kept.back() = '}';
    finder.add_lines(lines.emplace_back('{' + std::string(view(kept))) + '\n');
  }

  const std::vector<bulk::JsonType> types = finder.types();
  bulk::JsonColumns columns(types);
  for (const std::string& line : lines) columns.add(line);
  bulk::NamedColumns taken;
  columns.take(taken);
  const core::ArrowType type = core::ArrowType::of(*taken[0].second.schema());
  const core::Owned<ArrowArray> array = taken[0].second.array();
  const core::ArrowColumn cells(type, *array);
  require(cells.size() == lines.size());
  for (std::size_t i = 0; i < lines.size(); ++i) {
    chat::Arena arena;
    Output json;
    core::append_json_value(json, "id", core::value_of(cells[i], arena, core::NullMembers::kKept),
                            core::NonFinite::kReplaced);
    Json kept = parsed(view(json));
    if (types[0].kind == bulk::JsonType::Kind::kJsonText && kept.is_string()) {
      kept = parsed(kept.get<std::string>());
    }
    const Json given = parsed(lines[i]);
    require(given.is_discarded() || is_kept_as(given["id"], kept));
  }
}

void check_file(std::string_view text) {
  const bulk::InputFile file = bulk::input_from_argument("records", text);
  bulk::ReadOptions options;
  options.format = bulk::InputFormat::kJsonLines;
  const std::optional<Records> records = records_of(file, 1, options);
  options.block_bytes = 1 + text.size() % 23;
  require(records_of(file, 1 + text.size() % 4, options) == records);
  check_pieces(text, options.block_bytes);

  const Json array = text.find('\0') == std::string_view::npos ? parsed(text) : Json();
  if (array.is_array()) {
    require(records && records->size() == array.size());
    for (std::size_t i = 0; i < array.size(); ++i) require(parsed((*records)[i]) == array[i]);
    options.max_record_bytes = 16;
    require(records_of(file, 1, options).value().size() == array.size());
  }
  for (const std::string& record : records.value_or(Records())) {
    check_record(record, tokenizers::Kernel::kScalar);
    check_record(record, tokenizers::best_kernel());
  }
  check_types(records.value_or(Records()));
}

}  // namespace
}  // namespace tokserve::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tokserve::test::check_file({reinterpret_cast<const char*>(data), size});
  return 0;
}
