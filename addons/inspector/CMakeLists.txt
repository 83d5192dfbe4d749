# The sockets are served on a thread.
if(CADRE_NO_THREADS)
    message(STATUS "Skipping the add-on inspector: it needs threads")
    return()
endif()

set(missing "")
cadre_find_module(missing libwebsockets libwebsockets-dev)
cadre_find_module(missing jansson libjansson-dev)
get_property(record_lacks GLOBAL PROPERTY cadre_record_lacks)
list(APPEND missing ${record_lacks})
if(NOT missing)
    include(page/page.cmake)
    cadre_build_page(page_source missing)
endif()
if(missing)
    cadre_skip_addon(inspector ${missing})
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
cadre_add_addon(inspector "A page that shows a cadre world, its past, and who changed what"
    ${sources} ../common/value_json.c "${page_source}" MODULES libwebsockets jansson ADDONS record)
target_include_directories(cadre_inspector PRIVATE page) # for the generated source
