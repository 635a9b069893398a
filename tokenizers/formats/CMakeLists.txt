target_sources(tokserve_tokenizers PRIVATE
  apply_config.cpp
  class_template.cpp
  config_files.cpp
  declared_tokens.cpp
  file_head.cpp
  json_document.cpp
  json_faults.cpp
  json_node.cpp
  load_tokenizer.cpp
  merges.cpp
  model_files.cpp
  read_architecture.cpp
  read_model_file.cpp
  resolve_config.cpp
  resolve_tokens.cpp
  score.cpp
  sentencepiece/class_model.cpp
  sentencepiece/class_spec.cpp
  sentencepiece/model_proto.cpp
  sentencepiece/piece_class.cpp
  sentencepiece/piece_spec.cpp
  sentencepiece/reader.cpp
  tokenizer_class.cpp
  tokenizer_json/components.cpp
  tokenizer_json/read_decoder.cpp
  tokenizer_json/read_model.cpp
  tokenizer_json/read_normalizer.cpp
  tokenizer_json/read_post_processor.cpp
  tokenizer_json/read_pre_tokenizer.cpp
  tokenizer_json/reader.cpp
  usual_names.cpp
  vocabulary_files/assemble.cpp
  vocabulary_files/class_arguments.cpp
  vocabulary_files/known_class.cpp
  vocabulary_files/read_class_arguments.cpp
  vocabulary_files/reader.cpp
  vocabulary_files/tables.cpp)

find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
target_include_directories(tokserve_tokenizers SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
