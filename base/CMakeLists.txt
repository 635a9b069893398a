tokserve_layer(tokserve_base
  json_writer.cpp
  nearest_name.cpp
  number_text.cpp
  pages.cpp
  process.cpp
  trie.cpp
  utf8.cpp
  version.cpp)
# As a target's definition, it leaves version.cpp in the batch.
target_compile_definitions(tokserve_base PRIVATE TOKSERVE_VERSION="${PROJECT_VERSION}")
