#include "core/sources/model_source.hpp"

#include "config/source_address.hpp"
#include "core/sources/hub.hpp"

namespace tokserve {

struct ModelFetcher::Shared {
  FetchOptions options;
};

ModelFetcher::ModelFetcher(FetchOptions options)
    : shared_(std::make_unique<Shared>(Shared{std::move(options)})) {}

ModelFetcher::~ModelFetcher() = default;

FetchedModel ModelFetcher::fetch(std::string_view source) {
  const SourceAddress address = parse_source(source);
  if (address.kind == SourceAddress::Kind::kHub) return fetch_from_hub(address, shared_->options);
  if (address.kind == SourceAddress::Kind::kUrl) {
    // Only the scheme is quoted: the rest may hold a signature or a password.
    throw LoadError("models cannot be loaded from " +
                    std::string(source.substr(0, source.find("://"))) +
                    ":// addresses; give a hub name, or download the files and give their folder");
  }
  return {read_model_files(address.location), address.location, {}, {}};
}

FetchedModel fetch_model(std::string_view source, const FetchOptions& options) {
  return ModelFetcher(options).fetch(source);
}

}  // namespace tokserve
