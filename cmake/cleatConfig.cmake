# Defines cleat::cleat (shared) and cleat::cleat_static.
include(CMakeFindDependencyMacro)
find_dependency(OpenCL)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/cleatTargets.cmake")
