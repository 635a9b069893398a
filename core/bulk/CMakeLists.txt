find_package(PkgConfig REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

add_library(tokserve_bulk
  block_job.cpp
  block_queue.cpp
  block_reader.cpp
  bulk_pipeline.cpp
  byte_filters.cpp
  file_handle.cpp
  input_files.cpp
  json_scanner.cpp
  npy.cpp
  output_set.cpp
  record_source.cpp
  record_syntax.cpp
  shard.cpp
  table.cpp
  text_stream.cpp
  valid_utf8.cpp)
target_link_libraries(tokserve_bulk
  PUBLIC tokserve_core
  PRIVATE PkgConfig::ZSTD simdjson::simdjson ZLIB::ZLIB)
