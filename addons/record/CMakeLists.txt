set(missing "")
cadre_find_module(missing libzstd libzstd-dev)
if(missing)
    cadre_skip_addon(record ${missing})
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
cadre_add_addon(record "Recordings of cadre worlds" ${sources} MODULES libzstd)
