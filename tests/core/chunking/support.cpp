#include "tests/core/chunking/support.hpp"

#include <array>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "core/encode_task.hpp"
#include "core/loading/build_tokenizer.hpp"
#include "tests/serving_support/stepwise.hpp"

namespace tokserve::core {
namespace {

struct SampleScript {
  std::vector<std::string_view> openers;
  std::vector<std::string_view> words;
  std::vector<std::string_view> stops;
  bool has_spaces = true;
};

const std::vector<SampleScript>& sample_scripts() {
  static const std::vector<SampleScript> scripts = {
      {{"The", "It", "Dr. Watson", "Then", "Mrs. Hudson", "J. K. Jerome"},
       {"server", "reads", "a", "text", "and", "tokens,", "naïve", "3.14", "(so)", "don't", "😀",
        "Prof. Moriarty", "St. Ives", "NASA", "example.com", "[SEP]", "</s>", "of", "the"},
       {" now.", " here!", " then?", " ends.\"", " NASA.", " there..."}},
      {{"Мы", "Это", "Αυτό"}, {"читаем", "текст,", "и", "ул. Мира", "λόγος"}, {" да.", " нет!"}},
      {{"यह"}, {"एक", "वाक्य", "पाठ"}, {" है।"}},
      {{"هذا"}, {"نص", "طويل"}, {" هنا؟"}},
      {{"我们", "これは"}, {"读", "文本", "，", "長い", "𠮷"}, {"。", "！"}, false}};
  return scripts;
}

class SampleWriter {
 public:
  explicit SampleWriter(std::mt19937& random) noexcept : random_(random) {}

  SampleText write() && {
    for (std::size_t sentences = 1 + below(40); sentences > 0; --sentences) write_sentence();
    return std::move(sample_);
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::string_view one_of(const std::vector<std::string_view>& choices) {
    return choices[below(choices.size())];
  }

  void write(std::string_view part) {
    std::string& text = sample_.text;
    const auto is_space = [](char c) { return c == ' ' || c == '\n' || c == '\r'; };
    for (const char c : part) {
      if (!text.empty() && is_space(text.back()) != is_space(c)) {
        sample_.space_edges.insert(text.size());
      }
      text.push_back(c);
      if (c == '\n') sample_.line_ends.insert(text.size());
    }
  }

  void write_words(const SampleScript& script) {
    const bool is_wrapped = below(2) == 0;
    for (std::size_t words = below(below(8) == 0 ? 120 : 6); words > 0; --words) {
      if (is_wrapped && below(5) == 0) {
        write(one_of({"\n", "\r\n", " \n  "}));
      } else if (script.has_spaces) {
        write(" ");
      }
      if (!script.has_spaces || below(60) > 0) {
        write(one_of(script.words));
        continue;
      }
      for (std::size_t n = 20 + below(200); n > 0; --n) write(one_of({"q", "e", "zz", "the"}));
    }
  }

  void write_sentence() {
    const SampleScript& script = sample_scripts()[below(2) * below(sample_scripts().size())];
    const std::size_t begin = sample_.text.size();
    write(one_of(script.openers));
    if (sample_.text.ends_with("J. K. Jerome")) {  // It counts as one word.
      sample_.space_edges.erase(sample_.space_edges.upper_bound(begin), sample_.space_edges.end());
    }
    write_words(script);
    if (below(5) > 0) {
      write(one_of(script.stops));
      if (script.has_spaces) write(one_of({" ", " ", "  ", "\n", "\r\n"}));
    } else {
      if (below(2) == 0) write(one_of(script.stops));
      write(one_of({"\n\n", "\r\n\r\n", " \n \n", "\n\n\n"}));
    }
    sample_.sentence_ends.insert(sample_.text.size());
  }

  std::mt19937& random_;
  SampleText sample_;
};

ThreadCaches& shared_caches() {
  static ThreadCaches caches(kMiB);
  return caches;
}

}  // namespace

std::string joined(const Parts& parts) {
  std::string text;
  for (const std::string& part : parts) text += part;
  return text;
}

unsigned chunking_seed() {
  const char* chosen = std::getenv("TOKSERVE_TEST_SEED");
  return chosen != nullptr ? static_cast<unsigned>(std::stoul(chosen)) : 1;
}

SampleText random_sample_text(std::mt19937& random) { return SampleWriter(random).write(); }

std::unique_ptr<Model> load_family(std::string_view name) {
  sources::FetchedModel fetched;
  fetched.files =
      tokenizers::read_model_files(std::filesystem::path(TOKSERVE_TEST_DATA) / "tokenizers" / name);
  config::Settings settings;
  settings.kernel = tokenizers::best_kernel();
  return std::make_unique<Model>(config::ModelSettings(), fetched,
                                 build_tokenizer(fetched.files, {}, settings), RequestOptions());
}

std::vector<tokenizers::TokenId> ids_of(Model& model, std::string_view text,
                                        bool add_special_tokens) {
  EncodeRequest request;
  request.model = &model;
  request.options = model.defaults();
  request.options.add_special_tokens = add_special_tokens;
  request.input = {.texts = {text}, .samples = {{{0, 1}, std::nullopt}}};
  EncodeTask task;
  test::Stepwise(shared_caches(), test::encoding(task, request)).run_to_end();

  std::vector<tokenizers::TokenId> ids;
  const tokenizers::EncodedBatch& batch = task.result();
  batch.for_each_run(batch.rows()[0], [&](const tokenizers::Run& run) {
    for (std::size_t i = 0; i < run.size; ++i) {
      ids.push_back(run.kind == tokenizers::Run::Kind::kText ? batch.tokens().ids[run.begin + i]
                                                             : run.id);
    }
  });
  return ids;
}

ChunkRequest chunk_request(Model& model, std::string_view text, std::size_t max_tokens,
                           ChunkFormat format) {
  ChunkRequest request;
  request.model = &model;
  request.options = model.defaults();
  request.options.add_special_tokens = false;
  request.texts = {text};
  request.chunking.format = format;
  request.chunking.max_tokens = max_tokens;
  return request;
}

ChunkRequest random_chunk_request(Model& model, std::mt19937& random) {
  constexpr std::array kPrefixes = {"", "", "passage: ", "the", "検索:\n"};
  constexpr std::array kUnits = {tokenizers::OffsetUnit::kChar, tokenizers::OffsetUnit::kByte,
                                 tokenizers::OffsetUnit::kUtf16};
  ChunkRequest request = chunk_request(model, "", 0);
  request.chunking.prefix = kPrefixes.at(random() % kPrefixes.size());
  request.options.add_special_tokens = random() % 2 == 0;
  request.options.offset_unit = kUnits.at(random() % kUnits.size());
  request.chunking.return_input_ids = true;
  // Any character fits in six tokens.
  const std::size_t room = 6 + random() % (random() % 2 == 0 ? 40 : 300);
  request.chunking.max_tokens =
      ids_of(model, *request.chunking.prefix, *request.options.add_special_tokens).size() + room;
  request.chunking.overlap_tokens = random() % 2 == 0 ? 0 : random() % room;
  return request;
}

std::size_t run_stepwise(ChunkTask& task, const ChunkRequest& request,
                         const config::Limits& limits) {
  const auto work = [&](TaskContext& context) { task.run(request, limits, context); };
  return test::Stepwise(shared_caches(), work).run_to_end();
}

std::vector<std::string> chunk_texts(const ChunkRequest& request) {
  ChunkTask task;
  run_stepwise(task, request);
  std::vector<std::string> texts;
  for (const ChunkedTexts::Chunk& chunk : task.result().chunks) {
    texts.emplace_back(
        request.texts[0].substr(chunk.bytes.start, chunk.bytes.end - chunk.bytes.start));
  }
  return texts;
}

}  // namespace tokserve::core
