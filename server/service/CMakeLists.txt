find_package(OpenSSL REQUIRED)

tokserve_layer(tokserve_server
  access_log.cpp
  admission.cpp
  call_job.cpp
  call_pool.cpp
  dispatcher.cpp
  load_models.cpp
  memory_trimmer.cpp
  metrics.cpp
  prometheus_text.cpp
  reloader.cpp
  request_ids.cpp
  restart_settings.cpp
  server.cpp
  service.cpp
  service_application.cpp)
target_link_libraries(tokserve_server PUBLIC tokserve_api PRIVATE OpenSSL::Crypto)
set_target_properties(tokserve_server PROPERTIES UNITY_BUILD_BATCH_SIZE 8)
