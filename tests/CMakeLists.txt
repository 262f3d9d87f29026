find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

include(Common.cmake)

add_library(test_support STATIC support.c)
target_link_libraries(test_support PUBLIC cleat_internal cleat_static OpenCL::OpenCL PkgConfig::CMOCKA m)

file(GLOB sources CONFIGURE_DEPENDS *_test.c)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  cleat_test(${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS ${name})
endforeach()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS injector.c)
file(READ injector.c injector)
string(REGEX MATCHALL "[( ](cl[A-Z][A-Za-z]+|[a-z]+alloc)," wrapped "${injector}")
list(TRANSFORM wrapped REPLACE "^.(.*),$" "LINKER:--wrap=\\1")
target_sources(faults_test PRIVATE injector.c)
target_link_options(faults_test PRIVATE ${wrapped})

# It says so as cmocka would, for skips.py.
function(skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "[  SKIPPED ] ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
endfunction()

target_sources(profile_test PRIVATE ../src/check/profile/timing/idle.c)

find_program(CLANG_PROGRAM clang) # the rewriter's, if that is built
if(CLEAT_CLI AND NOT CLEAT_SANITIZE)
  add_subdirectory(card)
endif()

# A program that was not built with a sanitizer cannot load a library that was.
if(NOT CLEAT_SANITIZE)
  find_program(MONO mono)
  if(MONO AND MCS)
    example_test(csharp "1 2 3 4" ${CMAKE_COMMAND} -E env LD_LIBRARY_PATH=$<TARGET_FILE_DIR:cleat>
                 ${MONO} ${PROJECT_BINARY_DIR}/examples/HostCopy.exe)
  else()
    skipped_test(example_csharp mono_is_missing)
  endif()
  cleat_test(exports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh $<TARGET_FILE:cleat>)
  if(TARGET cleat-rewrite AND PROJECT_IS_TOP_LEVEL)
    cleat_test(packages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packages.sh ${PROJECT_BINARY_DIR})
  else()
    skipped_test(packages no_rewriter_or_not_top_level)
  endif()
endif()

# A part of tests/FOLDER/test_NAME.py, with the label FOLDER_NAME. Further arguments go to unittest.
function(python_test script part)
  string(REGEX REPLACE "/test(.*).py" "\\1" label ${script})
  cleat_test(${label}.${part} COMMAND ${CMAKE_COMMAND} -E env CLEAT=$<TARGET_FILE:cleat_cli>
             BUILD=${PROJECT_BINARY_DIR} SANITIZED=${CLEAT_SANITIZE} CLANG=${CLANG_PROGRAM}
             ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} -v ${ARGN})
  set_tests_properties(${label}.${part} PROPERTIES LABELS ${label})
  if(label MATCHES "^check_(programs|generated)") # the longest start first, so that no core idles
    set_tests_properties(${label}.${part} PROPERTIES COST 100)
  endif()
endfunction()

if(CLEAT_CLI)
  file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
  list(FILTER scripts EXCLUDE REGEX "^windows/|test_kernels")
  if(NOT TARGET cleat_python)
    list(FILTER scripts EXCLUDE REGEX "^python/")
    if(NOT CLEAT_SANITIZE)
      skipped_test(python the_module_is_not_built)
    endif()
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
  foreach(script IN LISTS scripts) # each class that is no other's base
    file(STRINGS ${script} headings REGEX "^class ")
    list(TRANSFORM headings REPLACE "^class ([A-Za-z]+).*" "\\1" OUTPUT_VARIABLE classes)
    foreach(class IN LISTS classes)
      if(NOT headings MATCHES "\\(${class}\\)")
        python_test(${script} ${class} ${class})
      endif()
    endforeach()
  endforeach()
  file(GLOB kernel_files CONFIGURE_DEPENDS check/kernels/*.cl)
  foreach(file IN LISTS kernel_files ITEMS compact shared unset journaled)
    get_filename_component(name ${file} NAME_WE)
    python_test(check/test_kernels.py ${name} -k test_${name}_)
  endforeach()

  # Unoptimised, so that each statement keeps its own line.
  file(GLOB scenario_files CONFIGURE_DEPENDS check/*_scenarios.c)
  add_executable(scenarios check/rig.c ${scenario_files})
  target_link_libraries(scenarios PRIVATE cleat_internal OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
  target_compile_definitions(scenarios PRIVATE _GNU_SOURCE)
  target_compile_options(scenarios PRIVATE -O0 -g)
  add_library(lazy_layer MODULE check/lazy_layer.c)
  set_target_properties(lazy_layer PROPERTIES C_VISIBILITY_PRESET default
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(lazy_layer PRIVATE cleat_internal)
  add_executable(kernel_rig check/kernel_rig.c)
  target_link_libraries(kernel_rig PRIVATE cleat_internal cleat_static OpenCL::OpenCL)
  add_executable(never_mapped check/never_mapped.cpp)
  target_link_libraries(never_mapped PRIVATE OpenCL::OpenCL)
  target_compile_options(never_mapped PRIVATE -g)
endif()
