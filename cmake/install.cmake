# Installs the library, its headers, a CMake package and cadre.pc. The installed tree can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/cadre")
install(TARGETS cadre EXPORT cadre INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/cadre TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT cadre NAMESPACE cadre:: FILE cadre-targets.cmake DESTINATION "${package_dir}")

set(links_threads 1)
if(CADRE_NO_THREADS OR BUILD_SHARED_LIBS)
    set(links_threads 0)
endif()
configure_file(cmake/cadre-config.cmake.in cadre-config.cmake @ONLY)
write_basic_package_version_file(cadre-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/cadre-config.cmake"
    "${PROJECT_BINARY_DIR}/cadre-config-version.cmake" DESTINATION "${package_dir}")

file(RELATIVE_PATH pc_include_from_lib
    "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
if(CADRE_NO_THREADS)
    set(pc_definitions " -DCADRE_NO_THREADS")
elseif(NOT WIN32 AND BUILD_SHARED_LIBS)
    set(pc_private_libs " -pthread")
elseif(NOT WIN32)
    set(pc_libs " -pthread")
endif()
configure_file(cmake/cadre.pc.in cadre.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/cadre.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
