# The inspector's page in Chromium. The tests are in addons/inspector/page/tests.

# Nothing in the page depends on how the library was built, so other builds spare the time.
if(NOT CADRE_NATIVE OR CADRE_NO_THREADS)
    return()
endif()
cadre_needs_addons(found page_chromium inspector)
if(NOT found)
    return()
endif()
find_program(CADRE_CHROMIUM NAMES chromium chromium-browser google-chrome chrome
    DOC "The Chromium in which the inspector's page is tested")
if(NOT CADRE_CHROMIUM)
    cadre_skip(page_chromium "needs chromium on the PATH, or -DCADRE_CHROMIUM=FILE")
    return()
elseif(NOT CADRE_TOOLS)
    cadre_skip(page_chromium "needs the cadre tool")
    return()
endif()

set(settings "-DNODE=${CADRE_NODE}" "-DNPM=${CADRE_NPM}" "-DCHROMIUM=${CADRE_CHROMIUM}"
    "-DPROGRAMS=$<TARGET_FILE_DIR:inspected_world>" "-DFOLDER=${PROJECT_BINARY_DIR}/page-tests")
set(run -P "${CMAKE_CURRENT_SOURCE_DIR}/run.cmake")

cadre_add_run(page_chromium "${CMAKE_COMMAND}" ${settings} -DSCRIPT=page
    "-DREQUIRED=${CADRE_REQUIRE_TOOLS}" ${run})
# Chromium's processes fill two cores, and each check has its own patience.
set_tests_properties(page_chromium PROPERTIES SKIP_REGULAR_EXPRESSION "^Skipped: " PROCESSORS 2
    TIMEOUT 1200)

if(TARGET colony)
    add_custom_target(inspector_screenshot
        COMMAND "${CMAKE_COMMAND}" ${settings} -DSCRIPT=screenshot -DREQUIRED=ON ${run} VERBATIM)
    add_dependencies(inspector_screenshot colony)
endif()
