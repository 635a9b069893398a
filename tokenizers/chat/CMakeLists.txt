target_sources(tokserve_tokenizers PRIVATE
  arena.cpp
  chat_templates.cpp
  parse_json.cpp
  prompt_renderer.cpp
  runtime.cpp
  template.cpp
  template_error.cpp)
