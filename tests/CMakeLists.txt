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
endforeach()

target_sources(json_test PRIVATE ../src/cli/json.c)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS injector.c)
file(READ injector.c injector)
string(REGEX MATCHALL "[( ](cl[A-Z][A-Za-z]+|[a-z]+alloc)," wrapped "${injector}")
list(TRANSFORM wrapped REPLACE "^.(.*),$" "LINKER:--wrap=\\1")
target_sources(faults_test PRIVATE injector.c)
target_link_options(faults_test PRIVATE ${wrapped})

# A program that was not built with a sanitizer cannot load a library that was.
if(NOT CLEAT_SANITIZE)
  find_program(MONO mono)
  if(MONO AND MCS)
    example_test(csharp "1 2 3 4" ${CMAKE_COMMAND} -E env LD_LIBRARY_PATH=$<TARGET_FILE_DIR:cleat>
                 ${MONO} ${PROJECT_BINARY_DIR}/examples/HostCopy.exe)
  else()
    message(STATUS "Mono is missing, so the C# example is not tested")
  endif()
  cleat_test(exports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh $<TARGET_FILE:cleat>)
  if(TARGET cleat-rewrite AND PROJECT_IS_TOP_LEVEL)
    cleat_test(packages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packages.sh ${PROJECT_BINARY_DIR})
  endif()
endif()

if(CLEAT_CLI)
  file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
  list(FILTER scripts EXCLUDE REGEX "^windows/")
  foreach(script IN LISTS scripts)
    string(REGEX REPLACE "/test(.*).py" "\\1" name ${script})
    cleat_test(${name} COMMAND ${CMAKE_COMMAND} -E env CLEAT=$<TARGET_FILE:cleat_cli>
               BUILD=${PROJECT_BINARY_DIR} SANITIZED=${CLEAT_SANITIZE}
               ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script})
    if(name MATCHES "^check_") # the longest, so they start first and no core idles at the end
      set_tests_properties(${name} PROPERTIES COST 100)
    endif()
  endforeach()

  # Unoptimised, so that each statement keeps its own line.
  add_executable(scenarios check/rig.c check/call_scenarios.c check/memory_scenarios.c
                 check/twin_scenarios.c)
  target_link_libraries(scenarios PRIVATE cleat_internal OpenCL::OpenCL Threads::Threads)
  target_compile_options(scenarios PRIVATE -O0 -g)
  add_executable(kernel_rig check/kernel_rig.c)
  target_link_libraries(kernel_rig PRIVATE cleat_internal cleat_static OpenCL::OpenCL)
  add_executable(never_mapped check/never_mapped.cpp)
  target_link_libraries(never_mapped PRIVATE OpenCL::OpenCL)
  target_compile_options(never_mapped PRIVATE -g)
endif()
