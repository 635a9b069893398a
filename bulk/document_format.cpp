#include "bulk/document_format.hpp"

#include <filesystem>
#include <string>
#include <string_view>

#include "config/values.hpp"

namespace tokserve::bulk {
namespace {

// Endings, and whole names, in lower case.
constexpr std::string_view kMarkdownNames = " .md .markdown .mdx .mdown .mkd .qmd .rmd ";
constexpr std::string_view kProseNames =
    " .txt .text .rst .adoc .asciidoc .org .tex .log .srt .vtt"
    " readme license licence copying notice authors changelog changes news ";
constexpr std::string_view kCodeNames =
    " .c .h .cc .cpp .cxx .hh .hpp .hxx .inc .cu .cuh .m .mm .cs .java .kt .kts .scala .groovy "
    ".gradle"
    " .go .rs .zig .swift .dart .d .nim .py .pyi .pyx .rb .php .pl .pm .lua .r .jl .tcl"
    " .js .mjs .cjs .jsx .ts .mts .cts .tsx .vue .svelte .astro .html .htm .xml .css .scss .sass "
    ".less"
    " .hs .ml .mli .fs .ex .exs .erl .hrl .elm .clj .cljs .lisp .el .scm .rkt .f .f90 .pas .vb"
    " .sh .bash .zsh .fish .ps1 .bat .cmd .sql .graphql .proto .thrift .sol .asm .s .v .sv .vhd"
    " .cmake .mk .bzl .nix .tf .hcl .yaml .yml .toml .ini .cfg .conf .jinja"
    " makefile gnumakefile dockerfile containerfile cmakelists.txt gemfile rakefile justfile ";

}  // namespace

std::optional<core::ChunkFormat> document_format(const InputFile& file) {
  std::filesystem::path name = std::filesystem::path(config::lower_case(file.name)).filename();
  if (file.is_named_compressed()) name = name.stem();
  for (const std::string& word : {name.string(), name.extension().string()}) {
    const auto is_among = [&](std::string_view names) {
      return word.find(' ') == std::string::npos &&
             names.find(' ' + word + ' ') != std::string_view::npos;
    };
    if (is_among(kMarkdownNames)) return core::ChunkFormat::kMarkdown;
    if (is_among(kCodeNames)) return core::ChunkFormat::kCode;
    if (is_among(kProseNames)) return core::ChunkFormat::kText;
  }
  return std::nullopt;
}

}  // namespace tokserve::bulk
