find_package(CURL 7.87 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

tokserve_layer(tokserve_sources
  aws_credentials.cpp
  aws_settings.cpp
  cached_downloads.cpp
  checksum.cpp
  fallback.cpp
  files_hash.cpp
  gcs_store.cpp
  google_credentials.cpp
  http_client.cpp
  hub.cpp
  hub_cache.cpp
  hub_settings.cpp
  listings.cpp
  model_source.cpp
  model_version.cpp
  openai_encodings.cpp
  progress_line.cpp
  s3_store.cpp
  sha256.cpp
  signed_jwt.cpp
  snapshot.cpp
  snapshot_cache.cpp
  stored_model.cpp
  transfer.cpp
  transfer_loop.cpp
  variables.cpp
  wanted_file.cpp
  web_store.cpp
  web_text.cpp)
target_link_libraries(tokserve_sources
  PUBLIC tokserve_chat tokserve_config
  PRIVATE CURL::libcurl nlohmann_json::nlohmann_json OpenSSL::Crypto Threads::Threads)
target_include_directories(tokserve_sources SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
# This code waits for the network, so time to compile counts for more than its speed.
target_compile_options(tokserve_sources PRIVATE -O1)
# This runs over every file at each start.
set_source_files_properties(checksum.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_UNITY_BUILD_INCLUSION ON)
