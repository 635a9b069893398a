#include "sources/libcurl.hpp"

#include <dlfcn.h>

#include <string>

#include "base/errors.hpp"

namespace tokserve::sources {
namespace {

[[noreturn]] void fail_to_load_libcurl(const std::string& cause) {
  throw LoadError("libcurl, of Debian's package libcurl4, cannot be loaded: " + cause);
}

Libcurl load_libcurl() {
  void* const library = dlopen("libcurl.so.4", RTLD_LAZY);
  if (library == nullptr) fail_to_load_libcurl(dlerror());
  const auto find = [library]<typename Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
    if (function == nullptr) fail_to_load_libcurl(std::string("it lacks ") + name);
  };
  decltype(&curl_global_init) global_init = nullptr;
  find(global_init, "curl_global_init");
  if (global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) fail_to_load_libcurl("its set-up fails");

  Libcurl curl{};
  find(curl.easy_cleanup, "curl_easy_cleanup");
  find(curl.easy_getinfo, "curl_easy_getinfo");
  find(curl.easy_init, "curl_easy_init");
  find(curl.easy_setopt, "curl_easy_setopt");
  find(curl.easy_strerror, "curl_easy_strerror");
  find(curl.multi_add_handle, "curl_multi_add_handle");
  find(curl.multi_cleanup, "curl_multi_cleanup");
  find(curl.multi_info_read, "curl_multi_info_read");
  find(curl.multi_init, "curl_multi_init");
  find(curl.multi_perform, "curl_multi_perform");
  find(curl.multi_poll, "curl_multi_poll");
  find(curl.multi_remove_handle, "curl_multi_remove_handle");
  find(curl.multi_setopt, "curl_multi_setopt");
  find(curl.multi_wakeup, "curl_multi_wakeup");
  find(curl.slist_append, "curl_slist_append");
  find(curl.slist_free_all, "curl_slist_free_all");
  return curl;
}

}  // namespace

const Libcurl& libcurl() {
  static const Libcurl loaded = load_libcurl();
  return loaded;
}

}  // namespace tokserve::sources
