target_sources(tokserve_server PRIVATE
  detokenize.cpp
  health.cpp
  metrics.cpp
  models.cpp
  router.cpp
  tokenize.cpp)
