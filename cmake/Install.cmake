# Every installed file finds the others by a relative path, so the prefix may be moved.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cleat)

install(TARGETS cleat cleat_static EXPORT cleatTargets)
install(DIRECTORY include/cleat TYPE INCLUDE)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(CLEAT_CLI)
  install(TARGETS cleat_cli)
  install(TARGETS cleat-layer cleat-heap DESTINATION ${CMAKE_INSTALL_LIBDIR}/cleat)
endif()

install(EXPORT cleatTargets NAMESPACE cleat:: DESTINATION ${package_folder})
write_basic_package_version_file(cleatConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/cleatConfig.cmake ${PROJECT_BINARY_DIR}/cleatConfigVersion.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/cleat.pc.in cleat.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/cleat.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
