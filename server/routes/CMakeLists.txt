target_sources(tokserve_server PRIVATE
  detokenize.cpp
  health.cpp
  id_rows.cpp
  metrics.cpp
  models.cpp
  native_routes.cpp
  router.cpp
  tokenize.cpp)
