find_package(CURL 7.85 REQUIRED)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)

add_library(tokserve_sources
  http_client.cpp
  hub.cpp
  model_source.cpp
  sha256.cpp
  snapshot_cache.cpp)
target_link_libraries(tokserve_sources
  PUBLIC tokserve_config tokserve_tokenizers
  PRIVATE CURL::libcurl OpenSSL::Crypto)
