find_package(CURL REQUIRED)

add_executable(tokserve
  bulk/bulk_flags.cpp
  bulk/bulk_run.cpp
  bulk/interruption.cpp
  bulk/npy_columns.cpp
  bulk/npy_format.cpp
  bulk/option_flags.cpp
  bulk/record_encoder.cpp
  bulk/record_fields.cpp
  bulk/run_report.cpp
  bulk/text_formats.cpp
  decode.cpp
  encode.cpp
  healthcheck.cpp
  main.cpp
  pull.cpp
  serve.cpp
  stop_signals.cpp)
target_link_libraries(tokserve PRIVATE tokserve_bulk tokserve_server CURL::libcurl)
