find_package(simdjson REQUIRED)

add_library(tokserve_library SHARED
  from_engine.cpp
  to_engine.cpp
  tokenizer.cpp)
add_library(tokserve::tokserve ALIAS tokserve_library)
target_sources(tokserve_library
  PUBLIC FILE_SET HEADERS BASE_DIRS include FILES include/tokserve/tokenizer.hpp)
target_compile_features(tokserve_library PUBLIC cxx_std_20)
target_link_libraries(tokserve_library PRIVATE tokserve_core simdjson::simdjson)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(tokserve_library PRIVATE LINKER:--version-script=${exports})
if(NOT TOKSERVE_SANITIZE)  # A sanitizer's own symbols come from the program.
  target_link_options(tokserve_library PRIVATE LINKER:--no-undefined)
endif()

set_target_properties(tokserve_library PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
set_target_properties(tokserve_library PROPERTIES
  OUTPUT_NAME tokserve
  EXPORT_NAME tokserve
  LINK_DEPENDS ${exports}
  # Raise it with any change to the layout of a struct in the installed header.
  SOVERSION 2)
