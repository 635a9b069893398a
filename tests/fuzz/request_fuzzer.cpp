// Sends the fuzzer's bytes through HTTP parsing, JSON parsing, encoding and writing, without
// sockets. Whatever they are, the answer must not be a 500, and one in JSON must be valid.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/loading/build_tokenizer.hpp"
#include "server/api/routes/router.hpp"
#include "server/http/request_reader.hpp"
#include "server/service/admission.hpp"
#include "server/service/call_job.hpp"
#include "server/service/service.hpp"
#include "sources/model_source.hpp"

namespace tokserve::test {
namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

std::unique_ptr<service::Service> make_service() {
  config::Settings settings;
  settings.workers = 0;  // Every slice runs on the fuzzer's thread, so that runs repeat.
  settings.limits.max_output_tokens = 20'000;
  settings.limits.max_header_bytes = 512;
  settings.inline_bytes = kGiB;
  auto service = std::make_unique<service::Service>(settings);

  std::vector<std::unique_ptr<core::Model>> models;
  for (const std::string name : {"wordpiece", "byte_bpe", "sentencepiece_bpe", "unigram"}) {
    config::ModelSettings model;
    model.name = name;
    model.chat_template = "{{ messages }}{{ tools }}";
    const sources::FetchedModel fetched =
        sources::ModelFetcher({}).fetch(TOKSERVE_TEST_DATA "/tokenizers/" + name);
    models.push_back(std::make_unique<core::Model>(
        model, fetched, core::build_tokenizer(fetched.files, model, config::Settings()),
        core::RequestOptions()));
  }
  service->models.publish(std::move(models));
  return service;
}

// One call serves every input, as on a busy server, so that state left behind shows too.
class Harness final : private http::Responder::Owner {
 public:
  void answer(const http::Request& request) {
    const std::size_t route = api::find_route(request.path());
    core::Reservation reservation(service_->budget);
    call_.begin(route, request, reservation, *this);
    std::string body;
    if (const auto failure = service::refusal_for(*service_, route, request, reservation)) {
      call_.fail(*failure);
    } else if (!call_.run_inline(caches_)) {
      body = finish_as_worker();
    }
    body += view(call_.response().body);

    require(call_.response().status != http::Status::kInternalError);
    if (call_.response().content_type != http::Response::kJson) return;
    body = R"({"answer":)" + body + '}';  // Some dialects answer with a list.
    const std::size_t size = body.size();
    body.append(core::JsonParser::kPadding, ' ');
    require(parser_.parse_object({body.data(), size}).is_object());
  }

  void read_and_answer(std::string_view stream, std::size_t piece) {
    http::RequestReader reader(service_->settings.limits);
    const auto feed_until = [&](bool (http::RequestReader::*is_done)()) {
      while (!(reader.*is_done)()) {
        if (stream.empty()) return false;
        const std::span<char> space = reader.space();
        const std::size_t size = stream.substr(0, piece).copy(space.data(), space.size());
        reader.received(size);
        stream.remove_prefix(size);
      }
      return true;
    };
    try {
      while (feed_until(&http::RequestReader::begin) &&
             feed_until(&http::RequestReader::read_head) &&
             feed_until(&http::RequestReader::read_body)) {
        answer(reader.request());
        reader.drop_body();
      }
    } catch (const http::ProtocolError& error) {
      require(error.status() != http::Status::kOk);
    }
  }

 private:
  void on_response() noexcept override {}
  bool has_spare_time() override { return true; }

  // Returns the parts that came before the last.
  std::string finish_as_worker() {
    std::string sent;
    try {
      for (;;) {
        core::Slice slice(caches_, Clock::time_point::min());
        if (!call_.run(slice)) continue;
        if (!call_.response().is_partial) break;
        sent += view(call_.response().body);
        call_.response().body.clear();
      }
    } catch (const std::exception&) {
      require(sent.empty());
      call_.abandon(api::to_failure(std::current_exception()));
    }
    return sent;
  }

  std::unique_ptr<service::Service> service_ = make_service();
  core::ThreadCaches caches_{64 * kKiB};
  service::CallJob call_{*service_, service_->models.current()};
  core::JsonParser parser_;
};

}  // namespace
}  // namespace tokserve::test

// An input that starts with a brace is a body, for each route that takes one and for the binary
// answer. Any other is the bytes of a connection.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static tokserve::test::Harness harness;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  if (!input.starts_with('{')) {
    harness.read_and_answer(input, 1 + size % 64);
    return 0;
  }
  const std::string rest =
      "\r\nHost: test\r\nContent-Length: " + std::to_string(size) + "\r\n\r\n" + std::string(input);
  std::string stream;
  for (const tokserve::api::Route& route : tokserve::api::all_routes()) {
    if (route.method != tokserve::http::Method::kPost) continue;
    std::string path(route.path);
    if (const std::size_t place = path.find('{'); place != std::string::npos) {
      path.replace(place, path.find('}') + 1 - place, "wordpiece");
    }
    stream.append("POST ").append(path).append(" HTTP/1.1").append(rest);
  }
  stream.append("POST /tokenize HTTP/1.1\r\nAccept: application/x-safetensors").append(rest);
  harness.read_and_answer(stream, stream.size());
  return 0;
}
