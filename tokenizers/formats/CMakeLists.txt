target_sources(tokserve_tokenizers PRIVATE
  components.cpp
  config_files.cpp
  json_document.cpp
  json_node.cpp
  load_tokenizer.cpp
  model_files.cpp
  plan.cpp
  read_decoder.cpp
  read_model.cpp
  read_normalizer.cpp
  read_post_processor.cpp
  read_pre_tokenizer.cpp
  resolve_config.cpp
  score.cpp)
