find_package(ICU REQUIRED COMPONENTS uc)
# It is compiled in, since the name of its shared library changes with every release.
find_library(CMARK_GFM_LIBRARY NAMES libcmark-gfm.a cmark-gfm REQUIRED)
find_path(CMARK_GFM_INCLUDE_DIR cmark-gfm-extension_api.h PATH_SUFFIXES cmark-gfm REQUIRED)

target_sources(tokserve_core PRIVATE
  abbreviations.cpp
  bracket_scanner.cpp
  break_list.cpp
  chunk_json.cpp
  chunk_plan.cpp
  chunk_task.cpp
  chunker.cpp
  code_outline.cpp
  fit_search.cpp
  icu_breaks.cpp
  joining_stops.cpp
  markdown_outline.cpp
  markdown_parser.cpp
  outline.cpp
  overlap_search.cpp
  respell.cpp
  sentence_breaks.cpp
  text_breaks.cpp
  token_counter.cpp)
target_include_directories(tokserve_core SYSTEM PRIVATE ${CMARK_GFM_INCLUDE_DIR})
target_link_libraries(tokserve_core PRIVATE ICU::uc ${CMARK_GFM_LIBRARY})
