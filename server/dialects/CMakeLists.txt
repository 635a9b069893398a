target_sources(tokserve_server PRIVATE
  answer_steps.cpp
  decoding.cpp
  detokenize_tokens.cpp
  dialect_routes.cpp
  foreign_request.cpp
  kserve.cpp
  kserve_infer.cpp
  kserve_inputs.cpp
  llama_apply_template.cpp
  llama_tokenize.cpp
  openai_chat.cpp
  openai_messages.cpp
  openai_tools.cpp
  render_fields.cpp
  row_steps.cpp
  tei.cpp
  tokenize_dialects.cpp
  translation.cpp
  vllm_models.cpp
  vllm_render.cpp
  vllm_tokenize.cpp)
target_sources(tokserve_tokenizers PRIVATE ${PROJECT_SOURCE_DIR}/tokenizers/decoders/token_piece.cpp)
