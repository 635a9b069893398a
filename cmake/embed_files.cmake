# The script behind tokserve_embed. It writes to OUTPUT a FUNCTION that returns the FILES.
set(arrays "")
set(entries "")
foreach(name IN LISTS FILES)
  string(MAKE_C_IDENTIFIER "file_${name}" array)
  file(READ ${name} bytes HEX)
  # Not a string literal, whose length compilers limit.
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
  string(APPEND arrays "  static constexpr char ${array}[] = {${bytes}0};\n")
  string(APPEND entries "      {\"${name}\", {${array}, sizeof ${array} - 1}},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"server/api/embedded_files.hpp\"

std::span<const tokserve::api::EmbeddedFile> tokserve::api::${FUNCTION}() noexcept {
${arrays}  static constexpr EmbeddedFile kFiles[] = {
${entries}  };
  return kFiles;
}
")
