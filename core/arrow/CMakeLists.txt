find_package(simdjson REQUIRED)

tokserve_layer(tokserve_arrow
  abi.cpp
  column.cpp
  data.cpp
  token_lists.cpp
  type.cpp
  value.cpp)
target_link_libraries(tokserve_arrow PUBLIC tokserve_core PRIVATE simdjson::simdjson)
