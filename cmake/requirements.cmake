# Names at once all the Debian packages that the build lacks, where find_package() would stop at
# the first, and without its package's name. It also enables C++.
set(missing_packages "")

# tokserve_require(PACKAGE path|library|program ARGUMENT...) takes the arguments of that find_ call.
function(tokserve_require package kind)
  cmake_language(CALL find_${kind} found_file NAMES ${ARGN} NO_CACHE)
  if(NOT found_file)
    set(missing_packages ${missing_packages} ${package} PARENT_SCOPE)
  endif()
endfunction()

tokserve_require(g++ program ${CMAKE_CXX_COMPILER} $ENV{CXX} c++ g++ clang++)
if(missing_packages)
  set(CMAKE_LIBRARY_ARCHITECTURE ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)  # A compiler would say it.
else()
  enable_language(CXX)
endif()

tokserve_require(libboost-context1.81-dev library boost_context)
tokserve_require(libboost1.81-dev path boost/url.hpp)  # An older Boost lacks this header.
tokserve_require(libcli11-dev path CLI/CLI.hpp)
tokserve_require(libcmark-gfm-dev path cmark-gfm-extension_api.h PATH_SUFFIXES cmark-gfm)
tokserve_require(libcurl4-openssl-dev path curl/curl.h)
tokserve_require(libicu-dev path unicode/uchar.h)
tokserve_require(libpcre2-dev path pcre2.h)
tokserve_require(libprotozero-dev path protozero/pbf_reader.hpp)
tokserve_require(libsimdjson-dev path simdjson.h)
tokserve_require(libspdlog-dev path spdlog/spdlog.h)
tokserve_require(libssl-dev path openssl/evp.h)
tokserve_require(libxxhash-dev path xxhash.h)
tokserve_require(libzstd-dev path zstd.h)
tokserve_require(nlohmann-json3-dev path nlohmann/json.hpp)
tokserve_require(pkg-config program pkg-config pkgconf)
tokserve_require(zlib1g-dev path zlib.h)
if(SKBUILD)
  tokserve_require(python3-dev path Python.h HINTS ${Python_INCLUDE_DIR})
endif()

if(missing_packages)
  # Someone who runs CMake by hand may have told find_package() of other places.
  set(severity WARNING)
  if(SKBUILD OR NOT CMAKE_CXX_COMPILER_LOADED)
    set(severity FATAL_ERROR)
  endif()
  list(JOIN missing_packages " " names)
  message(${severity} "The build lacks some packages. On Debian 12, install them with:\n"
    "  sudo apt install ${names}\n"
    "Elsewhere install their equivalents, and name any unusual prefix in CMAKE_PREFIX_PATH.")
endif()
