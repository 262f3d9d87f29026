set(MPI_C_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND)
  message(STATUS "MPI is missing, so cleat-mpi is not built")
  return()
endif()

add_executable(cleat_mpi main.c)
set_target_properties(cleat_mpi PROPERTIES OUTPUT_NAME cleat-mpi)
target_link_libraries(cleat_mpi PRIVATE
  cleat_internal cleat_commands cleat_formats cleat_report cleat_static MPI::MPI_C)
install(TARGETS cleat_mpi)
install(FILES ${PROJECT_SOURCE_DIR}/packaging/cleat-mpi.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
