#pragma once

#include <string>
#include <string_view>

#include "sources/http_client.hpp"
#include "sources/model_source.hpp"
#include "sources/wanted_model.hpp"

// OpenAI's rank files, from where tiktoken gets them or keeps them.
namespace tokserve::sources {

struct PublishedFile {
  std::string_view name;
  std::string_view sha256;
  std::string_view name_in_tiktoken_cache;  // The SHA-1 of its address at OpenAI.
};

// `encoding` is one that config::openai_encoding_for() gives.
[[nodiscard]] const PublishedFile& file_of_encoding(std::string_view encoding);

// Takes the file from our cache, from tiktoken's, which is only read, or else from the web. No
// content but that of its sha256 is ever taken. Throws LoadError, or SourceUnreachable.
[[nodiscard]] FetchedModel fetch_published_file(const PublishedFile& file,
                                                const WantedModel& wanted,
                                                const FetchOptions& options, HttpClient& client);

// Adds what our cache, or else tiktoken's, has of the file.
void find_published_file(const PublishedFile& file, const FetchOptions& options,
                         CachedModel& found);

}  // namespace tokserve::sources
