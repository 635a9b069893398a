# What the wheel holds beside the Python package, which pyproject.toml copies.
install(TARGETS tokserve_native LIBRARY DESTINATION tokserve)
install(TARGETS tokserve RUNTIME DESTINATION tokserve/bin)
install(FILES cli/_tokserve_launcher.py DESTINATION .)

set(notices ${SKBUILD_METADATA_DIR}/licenses/notices)
tokserve_install_notices(${notices})
file(GLOB nanobind_notice ${NB_DIR}-*.dist-info/licenses/LICENSE)
install(FILES ${nanobind_notice} DESTINATION ${notices} RENAME nanobind)
# nanobind compiles this in, and has its licence only at the head of the source.
install(FILES ${NB_DIR}/ext/robin_map/include/tsl/robin_map.h DESTINATION ${notices})
