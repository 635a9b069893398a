find_package(simdjson REQUIRED)

tokserve_layer(tokserve_json
  answer_writer.cpp
  column_layout.cpp
  fields.cpp
  id_rows.cpp
  long_strings.cpp
  reader.cpp
  unescape.cpp
  value_writer.cpp)
target_link_libraries(tokserve_json PUBLIC tokserve_core PRIVATE simdjson::simdjson)
