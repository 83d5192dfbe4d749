if(Python3_FOUND AND CADRE_NATIVE AND TARGET cadre_shared)
    cadre_add_run(python_rain ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/rain.py
        $<TARGET_FILE:cadre_shared>)
else()
    cadre_skip(python_rain "it needs Python 3 and a native shared library")
endif()
