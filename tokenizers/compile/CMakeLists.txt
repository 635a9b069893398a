target_sources(tokserve_tokenizers PRIVATE
  compile.cpp
  components.cpp
  plan.cpp
  planned_model.cpp
  stages.cpp
  stored_spec.cpp)
