find_package(CURL REQUIRED)

add_executable(tokserve healthcheck.cpp main.cpp serve.cpp stop_signals.cpp)
target_link_libraries(tokserve PRIVATE tokserve_server CURL::libcurl)
