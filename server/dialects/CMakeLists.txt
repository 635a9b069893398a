target_sources(tokserve_server PRIVATE
  dialect_routes.cpp)
