find_package(PkgConfig REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

tokserve_layer(tokserve_bulk
  arrow/arrow_library.cpp
  arrow/arrow_rows.cpp
  arrow/arrow_sink.cpp
  arrow/dataset_files.cpp
  arrow/json_columns.cpp
  arrow/json_type.cpp
  arrow/row_group.cpp
  best_fit.cpp
  block_job.cpp
  block_queue.cpp
  block_reader.cpp
  bulk_pipeline.cpp
  byte_filters.cpp
  checkpoints.cpp
  column_format.cpp
  conversation_columns.cpp
  conversation_hint.cpp
  datatrove_sink.cpp
  document_format.cpp
  file_handle.cpp
  indexed_sink.cpp
  input_files.cpp
  json_record.cpp
  json_scanner.cpp
  kept_lines.cpp
  line_output.cpp
  megatron_sink.cpp
  npy.cpp
  npy_sink.cpp
  output_file.cpp
  output_set.cpp
  packed_json_sink.cpp
  packed_rows.cpp
  packing.cpp
  record_chunker.cpp
  record_decoder.cpp
  record_encoder.cpp
  record_fields.cpp
  record_source.cpp
  record_syntax.cpp
  row_block.cpp
  row_cutter.cpp
  row_reader.cpp
  shard.cpp
  table.cpp
  text_formats.cpp
  text_stream.cpp
  token_file.cpp
  token_names.cpp
  token_rows.cpp
  valid_utf8.cpp
  work_folder.cpp)
target_link_libraries(tokserve_bulk
  PUBLIC tokserve_arrow tokserve_json
  PRIVATE PkgConfig::ZSTD simdjson::simdjson ZLIB::ZLIB)
