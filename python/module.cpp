// The module tokserve._native, which clients/python/src/tokserve/_native.pyi describes.

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <exception>
#include <string>

#include "base/errors.hpp"
#include "config/settings.hpp"
#include "python/chunks.hpp"
#include "python/command_line.hpp"
#include "python/conversations.hpp"
#include "python/decoding.hpp"
#include "python/description.hpp"
#include "python/encode_shortcut.hpp"
#include "python/encoder.hpp"
#include "python/engine.hpp"
#include "python/strings.hpp"
#include "python/tables.hpp"
#include "python/texts.hpp"
#include "python/unlocked.hpp"

namespace tokserve::python {
namespace {

// The errors are those of the client, so that a program catches the same whichever it calls.
void set_error(const char* type_name, const char* message, const std::string& param = {}) {
  const nb::object type = nb::module_::import_("tokserve._errors").attr(type_name);
  const nb::object error = type(make_string_of_bytes(message));
  if (!param.empty()) error.attr("param") = make_string_of_bytes(param);
  PyErr_SetObject(type.ptr(), error.ptr());
}

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    set_error("RequestError", error.what(), error.param());
  } catch (const LoadError& error) {
    set_error("LoadError", error.what());
  } catch (const config::SettingsError& error) {
    set_error("LoadError", error.what());
  }
}

// An argument that may be anything, so that its reader can say what is wrong with it.
auto any(const char* name) { return nb::arg(name).none(); }

void bind_model(nb::module_& module) {
  const auto encoder = [](const Engine& engine, const nb::dict& options, bool as_arrays) {
    return Encoder(engine, options, as_arrays);
  };
  const auto decode_stream = [](const Engine& engine, nb::handle skips, nb::handle prompt_ids) {
    return DecodeStream(engine, skips, prompt_ids);
  };
  nb::class_<Engine>(module, "Model", nb::is_final(), nb::is_weak_referenceable())
      .def_static("load", load, any("source"), nb::kw_only(), any("sha256") = "",
                  any("chat_template") = "", any("cache_dir") = "",
                  nb::arg("compiled_cache") = true, nb::arg("rank_file") = nb::dict(),
                  nb::arg("threads") = 0)
      .def_static("from_files", from_files, nb::arg("files"), nb::kw_only(),
                  any("chat_template") = "", nb::arg("rank_file") = nb::dict(),
                  nb::arg("threads") = 0)
      .def_static("from_pipeline", from_pipeline, nb::arg("tokenizer_json"),
                  any("scores") = nb::none(), nb::kw_only(), nb::arg("threads") = 0)
      .def("with_chat_template", with_chat_template, any("template"), nb::arg("tokens"))
      .def("with_post_processor", with_post_processor, nb::arg("json"))
      .def("with_own_caches", with_own_caches, nb::arg("threads"))
      .def("release_memory", release_memory)
      .def("describe", describe)
      .def("encoder", encoder, nb::arg("options"), nb::arg("as_arrays") = false)
      .def("render", render, any("conversations"), nb::arg("is_batch"), nb::kw_only(),
           any("tools") = nb::none(), any("documents") = nb::none(),
           any("chat_template_kwargs") = nb::none(), any("add_generation_prompt") = false,
           any("continue_final_message") = false, nb::arg("labels") = false)
      .def("count_by_rule", count_by_rule, any("conversations"), nb::arg("is_batch"), nb::kw_only(),
           any("tools") = nb::none(), any("documents") = nb::none(),
           any("chat_template_kwargs") = nb::none(), any("add_generation_prompt") = false,
           any("continue_final_message") = false)
      .def("encode_arrow", encode_arrow, nb::arg("stream"), nb::arg("options"), nb::kw_only(),
           nb::arg("return_errors") = false, any("append_eos") = false,
           any("eos_token") = nb::none(), any("tools") = nb::none(), any("documents") = nb::none(),
           any("chat_template_kwargs") = nb::none(), any("add_generation_prompt") = false,
           any("continue_final_message") = false)
      .def("chunk", chunk, any("text"), nb::arg("options"), nb::arg("chunking"))
      .def("decode", decode, any("ids"), any("skip_special_tokens") = false)
      .def("decode_tokens", decode_tokens, any("tokens"))
      .def("decode_stream", decode_stream, any("skip_special_tokens") = false,
           any("prompt_ids") = nb::tuple())
      .def("ids_to_tokens", ids_to_tokens, any("ids"))
      .def("token_to_id", token_to_id, any("token"))
      .def("id_to_token", id_to_token, any("token_id"))
      .def("vocabulary", vocabulary)
      .def("added_vocabulary", added_vocabulary);
}

void bind(nb::module_& module) {
  nb::set_leak_warnings(false);  // A daemon thread or a cache may hold a model to the end.
  nb::register_exception_translator(translate_error);
  Unlocked::prepare_process();

  const auto unnamed = nb::arg().none();
  nb::class_<Encoder>(module, "Encoder", nb::is_final())
      .def("encode", &Encoder::encode, unnamed, unnamed)
      .def("ids", &Encoder::ids, unnamed, unnamed)
      .def("flat_ids", &Encoder::flat_ids, unnamed, unnamed)
      .def("count", &Encoder::count, unnamed, unnamed)
      .def("columns", &Encoder::columns, unnamed, unnamed, unnamed);
  nb::class_<Prompts>(module, "Prompts", nb::is_final()).def("texts", &Prompts::texts);
  nb::class_<DecodeStream>(module, "DecodeStream", nb::is_final())
      .def("step", &DecodeStream::step, unnamed)
      .def("flush", &DecodeStream::flush);
  bind_model(module);
  module.def("encode_shortcut", encode_shortcut);
  module.def("read_files", read_files, any("source"), nb::kw_only(), any("sha256"),
             any("cache_dir"), nb::arg("rank_file"));
  module.def("run_command", run_command);
  module.def("snapshot", snapshot, unnamed);
}

}  // namespace
}  // namespace tokserve::python

NB_MODULE(_native, module) {  // NOLINT: the macro's own code.
  tokserve::python::bind(module);
}
