set(missing "")
cadre_find_module(missing yaml-0.1 libyaml-dev)
if(missing)
    cadre_skip_addon(scene ${missing})
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
cadre_add_addon(scene "Scene files for cadre worlds" ${sources} MODULES yaml-0.1)
