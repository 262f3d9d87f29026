pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw)
add_compile_definitions(_GNU_SOURCE)
include(../../cmake/Expand.cmake)

cleat_objects(cleat_report report profile/report profile/lines sources)
target_link_libraries(cleat_report PUBLIC PkgConfig::JANSSON PkgConfig::LIBDW m -l:libstdc++.so.6)
cleat_embed(cleat_report page_style profile/report/page.css)
cleat_embed(cleat_report ceilings ../cli/profile/posix/ceilings.cl)
file(RELATIVE_PATH helpers ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/cleat)
target_compile_definitions(cleat_report PRIVATE HELPERS_FROM_BIN="${helpers}")

# The layer has its own copy of src/driver, whose OpenCL calls go straight to the driver.
cleat_objects(cleat_layer_driver ../driver)
target_compile_options(cleat_layer_driver PRIVATE -include check/layer/redirect.h)
cleat_objects(cleat_layer_objects layer hooks rules sources twin profile/timing)

# In a rule's folder, probe*.c is the rewriter's, *.cl is the device's, and the rest is the layer's.
file(GLOB explanations CONFIGURE_DEPENDS probes/*/*.c)
list(FILTER explanations EXCLUDE REGEX "/probe[^/]*\\.c$")
target_sources(cleat_layer_objects PRIVATE ${explanations})
cleat_embed(cleat_layer_objects survey probes/uninit_read/survey.cl)

# A loader unloads a driver that has no platform, but the hooks must stay.
add_library(cleat-layer MODULE $<TARGET_OBJECTS:cleat_base>)
target_link_libraries(cleat-layer PRIVATE
  cleat_layer_objects cleat_layer_driver Threads::Threads ${CMAKE_DL_LIBS} m)
target_link_options(cleat-layer PRIVATE
  LINKER:-z,nodelete LINKER:-z,defs LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/layer/exports.map)

# It runs before any sanitizer's runtime has started, so it is built without one. Its dlopen
# needs the optimiser in every build.
add_library(cleat-heap MODULE heap/shim.c heap/opens.c heap/stacks.c)
target_link_libraries(cleat-heap PRIVATE cleat_internal Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(cleat-heap PRIVATE -fno-sanitize=all -fno-builtin -O2)
target_link_options(cleat-heap PRIVATE -fno-sanitize=all)

set_target_properties(cleat-layer cleat-heap PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/cleat)

add_subdirectory(rewrite)
