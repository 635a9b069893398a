find_package(simdjson REQUIRED)

tokserve_layer(tokserve_arrow
  abi.cpp
  column.cpp
  conversation_rows.cpp
  data.cpp
  encode_table.cpp
  rows.cpp
  text_rows.cpp
  token_lists.cpp
  type.cpp
  value.cpp)
target_link_libraries(tokserve_arrow PUBLIC tokserve_json PRIVATE simdjson::simdjson)
