#include "tests/tokenizers/support.hpp"

#include <zlib.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/utf8.hpp"
#include "tokenizers/batch/batch_piece.hpp"

namespace tokserve::tokenizers {
namespace {

using nlohmann::json;

void show_token(const Tokenizer& tokenizer, const EncodedBatch& batch, const EncodeOptions& options,
                const Run& run, std::size_t i, std::string& out) {
  const bool is_text = run.kind == Run::Kind::kText;
  const TokenId id = is_text ? batch.tokens().ids[run.begin + i] : run.id;
  out += std::to_string(id);
  if (!options.offsets) return;
  if (is_text) {
    const Offset offset = i == 0 ? run.first_offset : batch.tokens().offsets[run.begin + i];
    out += "@" + std::to_string(offset.start) + "-" + std::to_string(offset.end) + "w" +
           std::to_string(batch.tokens().word_ids[run.begin + i]);
  }
  if (run.type_id != 0) out += "t" + std::to_string(run.type_id);
  if (run.sequence_id.value_or(0) != 0) out += "s" + std::to_string(*run.sequence_id);
  if (run.kind == Run::Kind::kPadding) out += "p";
  if (!options.token_strings) return;
  const std::string_view string = is_text ? batch.token_string(run.begin + i) : run.token;
  if (string != tokenizer.id_to_token(id)) out.append("=").append(string);
}

std::string case_text(const json& one) {
  static const json kTexts = json::parse(std::ifstream(data_path("expected/texts.json")));
  std::string text;
  if (one.contains("code_points")) {
    for (std::uint32_t code = one["code_points"][0]; code < one["code_points"][1]; ++code) {
      text += "º" + utf8::encode(code) + "\u0323 ";
    }
    return text;
  }
  const json& given = one["text"];
  if (!given.is_array()) return given.is_number() ? kTexts[given.get<std::size_t>()] : given;
  for (int n = given[1]; n > 0; --n) text += given[0].get_ref<const std::string&>();
  return text;
}

Side side_of(const json& settings) {
  return settings.value("direction", "") == "left" ? Side::kLeft : Side::kRight;
}

EncodeRequest read_request(const json& one) {
  EncodeRequest request = EncodeRequest::of(one.contains("samples") ? "" : case_text(one));
  request.pre_split = one.value("pre_split", false);
  if (one.contains("samples")) request.samples.clear();
  for (const json& sample : one.value("samples", json::array())) {
    auto& sequences = request.samples.emplace_back();
    for (const json& sequence : sample) {
      sequences.push_back(request.pre_split ? sequence.get<Words>()
                                            : Words{sequence.get<std::string>()});
    }
  }
  request.options.add_special_tokens = one.value("add_special_tokens", true);
  request.options.split_special_tokens = one.value("split_special_tokens", false);
  if (one.contains("offset_unit")) {
    request.options.offset_unit =
        one["offset_unit"] == "byte" ? OffsetUnit::kByte : OffsetUnit::kUtf16;
  }
  if (const json cut = one.value("truncation", json()); !cut.is_null()) {
    using enum Truncation::Strategy;
    request.truncation = {kLongestFirst, cut["max_length"], side_of(cut),
                          one.value("keep_overflow", false), cut.value("stride", 0U)};
    if (cut.contains("strategy"))
      request.truncation.strategy = cut["strategy"] == "only_first" ? kOnlyFirst : kOnlySecond;
  }
  if (const json pad = one.value("padding", json()); !pad.is_null()) {
    const json multiple = pad.value("pad_to_multiple_of", json());
    request.padding = {
        pad.contains("length") ? Padding::Strategy::kFixed : Padding::Strategy::kLongest,
        pad.value("length", 0U), multiple.is_null() ? 0U : multiple.get<unsigned>(), side_of(pad),
        0};
  }
  return request;
}

}  // namespace

std::string data_path(const std::string& name) { return TOKSERVE_TEST_DATA "/" + name; }

EncodeRequest EncodeRequest::of(std::string text) {
  EncodeRequest request;
  request.samples.emplace_back().push_back({std::move(text)});
  request.options.offsets = request.options.word_ids = request.options.token_strings = true;
  return request;
}

EncodeRequest EncodeRequest::ids_only() const {
  EncodeRequest request = *this;
  request.options.offsets = request.options.word_ids = request.options.token_strings = false;
  return request;
}

std::string encode(const Tokenizer& tokenizer, const EncodeRequest& request, WordCache& cache) {
  BatchInput input;
  input.pre_split = request.pre_split;
  const auto add = [&input](const Words& words) {
    const auto begin = static_cast<std::uint32_t>(input.texts.size());
    input.texts.insert(input.texts.end(), words.begin(), words.end());
    return BatchInput::Sequence{begin, static_cast<std::uint32_t>(words.size())};
  };
  for (const auto& sample : request.samples) {
    input.samples.push_back(
        {add(sample[0]), sample.size() > 1 ? std::optional(add(sample[1])) : std::nullopt});
  }

  BatchEncoder encoder;
  encoder.start(tokenizer, input, request.options);
  BatchCutter cutter(tokenizer, input, request.options, request.truncation, request.step_bytes,
                     request.piece_bytes);
  BatchPiece piece;
  for (bool done = false; !done;) {
    Scratch scratch;  // A new one each time shows that no step leans on the one before.
    const StepResources resources{request.truncation, request.padding, scratch, cache};
    while (request.piece_bytes > 0 && piece.is_used_up() && !cutter.is_done()) {
      cutter.cut(piece);
      while (!piece.step(resources, request.step_bytes)) {
      }
    }
    done = encoder.step(resources, request.step_bytes, piece.is_used_up() ? nullptr : &piece);
  }

  std::string rows;
  for (const EncodedBatch::Row& row : encoder.result().rows()) {
    if (&row != encoder.result().rows().begin()) rows += '\n';
    const char* separator = "";
    encoder.result().for_each_run(row, [&](const Run& run) {
      for (std::size_t i = 0; i < run.size; ++i) {
        rows += std::exchange(separator, " ");
        show_token(tokenizer, encoder.result(), request.options, run, i, rows);
      }
    });
  }
  return rows;
}

std::string encode(const Tokenizer& tokenizer, const EncodeRequest& request) {
  WordCache cache(1U << 20U);
  return encode(tokenizer, request, cache);
}

std::string shortened(const std::string& rows) {
  if (rows.size() <= 600) return rows;
  return "crc " +
         std::to_string(crc32_z(0, reinterpret_cast<const Bytef*>(rows.data()), rows.size()));
}

std::set<std::string> small_model_paths() {
  std::set<std::string> paths;
  for (const std::string folder : {"gguf", "ranks", "sentencepiece", "tokenizers"}) {
    for (const auto& entry : std::filesystem::directory_iterator(data_path(folder))) {
      const std::string extension = entry.path().extension();
      if (extension == ".gguf" || extension == ".json" || extension == ".model" ||
          std::filesystem::exists(entry.path() / "tokenizer.json")) {
        paths.insert(entry.path());
      }
    }
  }
  return paths;
}

ModelFiles model_files(std::string_view base, std::string_view patch) {
  ModelFiles files = read_model_files(data_path("tokenizers/" + std::string(base)));
  const json parts = json::parse(patch);
  if (parts.empty()) return files;
  json file = json::parse(files.tokenizer.content);
  for (const auto& [key, part] : parts.items()) {
    if (key == "model") {
      file[key].merge_patch(part);
    } else {
      file[key] = part;
    }
  }
  files.tokenizer.content = file.dump();
  return files;
}

std::vector<Variant> read_variants(std::string_view kind) {
  std::vector<Variant> variants;
  std::ifstream file(data_path("expected/" + std::string(kind) + ".jsonl"));
  for (std::string line; std::getline(file, line);) {
    const json read = json::parse(line);
    Variant variant{read["name"], read["base"], read["patch"].dump(), {}, {}};
    for (const json& one : read["cases"]) {
      if (one.contains("ids")) {
        variant.decodings.push_back({one["ids"], one["skip_special_tokens"], one["decoded"]});
      } else {
        variant.encodings.push_back({one.dump().substr(0, 300), read_request(one), one["rows"]});
      }
    }
    variants.push_back(std::move(variant));
  }
  return variants;
}

}  // namespace tokserve::tokenizers
