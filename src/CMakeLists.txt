# What code inside the project compiles with. It calls only OpenCL 1.2, but knows 3.0's names.
add_library(cleat_internal INTERFACE)
target_include_directories(cleat_internal INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_include_directories(cleat_internal SYSTEM INTERFACE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(cleat_internal INTERFACE
  _XOPEN_SOURCE=700 _FILE_OFFSET_BITS=64
  CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)

function(cleat_objects target)
  list(TRANSFORM ARGN APPEND "/*.c")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  list(REMOVE_ITEM sources ${PROJECT_SOURCE_DIR}/src/cli/main.c)
  add_library(${target} OBJECT ${sources})
  target_link_libraries(${target} PRIVATE cleat_internal)
endfunction()

cleat_objects(cleat_base base diagnose)
cleat_objects(cleat_core driver core ops)
include(ops/kernels.cmake)

add_library(cleat SHARED $<TARGET_OBJECTS:cleat_base> $<TARGET_OBJECTS:cleat_core>)
add_library(cleat_static STATIC $<TARGET_OBJECTS:cleat_base> $<TARGET_OBJECTS:cleat_core>)
set_target_properties(cleat PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
set_target_properties(cleat_static PROPERTIES OUTPUT_NAME cleat)
foreach(library cleat cleat_static)
  add_library(cleat::${library} ALIAS ${library})
  target_include_directories(${library} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS} m)
endforeach()

if(CLEAT_CLI)
  find_package(ZLIB REQUIRED)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

  cleat_objects(cleat_formats formats)
  target_link_libraries(cleat_formats PUBLIC ZLIB::ZLIB)

  cleat_objects(cleat_commands cli)
  target_link_libraries(cleat_commands PUBLIC PkgConfig::JANSSON)
  add_executable(cleat_cli cli/main.c)
  set_target_properties(cleat_cli PROPERTIES OUTPUT_NAME cleat)
  add_subdirectory(check)
  target_link_libraries(cleat_cli PRIVATE
    cleat_internal cleat_commands cleat_formats cleat_report cleat_static)
  add_dependencies(cleat_cli cleat-layer cleat-heap)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/mpi)
    add_subdirectory(mpi)
  endif()
endif()
