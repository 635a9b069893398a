find_package(ICU REQUIRED COMPONENTS uc)

target_sources(tokserve_core PRIVATE
  abbreviations.cpp
  break_list.cpp
  chunk_json.cpp
  chunk_plan.cpp
  chunk_task.cpp
  chunker.cpp
  fit_search.cpp
  icu_breaks.cpp
  respell.cpp
  sentence_breaks.cpp
  token_counter.cpp)
target_link_libraries(tokserve_core PRIVATE ICU::uc)
