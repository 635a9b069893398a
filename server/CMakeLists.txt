# Each folder may use only those before it.
add_subdirectory(log)
add_subdirectory(http)
add_subdirectory(api)
add_subdirectory(service)
