# Installs the library, its headers, a CMake package and cadre.pc; and each add-on as a component
# and a pkg-config module. The installed tree can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/cadre")
install(TARGETS cadre EXPORT cadre INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/cadre TYPE INCLUDE PATTERN unstable.h EXCLUDE)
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

# Called from the add-on's folder.
function(cadre_install_addon name description)
    install(TARGETS cadre_${name} EXPORT cadre-${name})
    install(DIRECTORY include/cadre TYPE INCLUDE)
    install(EXPORT cadre-${name} NAMESPACE cadre:: FILE cadre-${name}-targets.cmake
        DESTINATION "${package_dir}")

    get_target_property(modules cadre_${name} CADRE_MODULES)
    get_target_property(addons cadre_${name} CADRE_ADDONS)
    list(TRANSFORM addons PREPEND cadre- OUTPUT_VARIABLE pc_requires)
    list(APPEND pc_requires "cadre = ${PROJECT_VERSION}")
    if(BUILD_SHARED_LIBS)
        list(JOIN modules ", " pc_private_requires)
        if(UNIX AND NOT CMAKE_INSTALL_RPATH)
            set_target_properties(cadre_${name} PROPERTIES
                INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>")
        endif()
    else()
        list(APPEND pc_requires ${modules})
        set(linked_modules ${modules})
    endif()
    list(JOIN pc_requires ", " pc_requires)
    configure_file("${PROJECT_SOURCE_DIR}/cmake/addon-config.cmake.in" cadre-${name}.cmake @ONLY)
    configure_file("${PROJECT_SOURCE_DIR}/cmake/addon.pc.in" cadre-${name}.pc @ONLY)
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/cadre-${name}.cmake" DESTINATION "${package_dir}")
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/cadre-${name}.pc"
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()
