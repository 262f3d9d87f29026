# Defines cleat::cleat (shared) and cleat::cleat_static.
include(CMakeFindDependencyMacro)
find_dependency(OpenCL)
if(NOT WIN32)
  find_dependency(Threads)
endif()
include("${CMAKE_CURRENT_LIST_DIR}/cleatTargets.cmake")
