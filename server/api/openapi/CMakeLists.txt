# /openapi.json is these merged, in this order, with the options of core/request_options.hpp.
# tests/openapi/run holds it to the server.
tokserve_embed(tokserve_api openapi_files
  overview.json
  tokenize.json
  tokenize_examples.json
  detokenize.json
  detokenize_stream.json
  detokenize_tokens.json
  count.json
  chunk.json
  native_fields.json
  models.json
  vocabulary.json
  monitoring.json
  pages.json
  vllm_tokenize.json
  vllm_render.json
  vllm_sampling.json
  vllm_models.json
  openai_chat.json
  anthropic_messages.json
  openai_responses.json
  gateway_errors.json
  llama_cpp.json
  tei.json
  kserve_status.json
  kserve_infer.json
  kserve_errors.json
  errors.json
  values.json)
