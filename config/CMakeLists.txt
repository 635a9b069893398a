find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

tokserve_layer(tokserve_config
  aliases.cpp
  command_flags.cpp
  config_file.cpp
  environment.cpp
  flags.cpp
  memory_shares.cpp
  openai_names.cpp
  read_settings.cpp
  resources.cpp
  setting_table.cpp
  source_address.cpp
  special_tokens.cpp
  values.cpp)
target_link_libraries(tokserve_config
  PUBLIC tokserve_tokenizers
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
# These run once, and their libraries take twice as long to compile at -O2.
set_source_files_properties(config_file.cpp flags.cpp PROPERTIES COMPILE_OPTIONS -O1)
