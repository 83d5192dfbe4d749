if(CADRE_INSTALL)
    install(FILES cadre.natvis cadre_gdb.py cadre_lldb.py cadre_views.py
        DESTINATION "${CMAKE_INSTALL_DATADIR}/cadre")
endif()
