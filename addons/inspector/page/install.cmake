# cadre_install_page_packages(RESULT NPM FOLDER [NPM_ARGUMENT...])
#     Installs the locked packages in FOLDER, unless they are there already. RESULT receives npm's
#     complaint, or nothing. The checkout is never written, and no package's script is run.
function(cadre_install_page_packages result npm folder)
    set(page "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
    set(${result} "" PARENT_SCOPE)
    file(SHA256 "${page}/package-lock.json" lock)
    set(stamp "${folder}/node_modules/.installed-${lock}")
    if(EXISTS "${stamp}")
        return()
    endif()
    file(MAKE_DIRECTORY "${folder}")
    foreach(file package.json package-lock.json .npmrc)
        file(COPY_FILE "${page}/${file}" "${folder}/${file}")
    endforeach()
    # Without a network npm would try for minutes, at each configuration.
    execute_process(
        COMMAND "${npm}" ci --ignore-scripts --prefer-offline --loglevel=error --fetch-retries=0
            --fetch-timeout=30000 ${ARGN}
        WORKING_DIRECTORY "${folder}" RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE errors)
    if(status EQUAL 0)
        file(TOUCH "${stamp}")
    else()
        set(${result} "`npm ci` failed in ${folder} (${status}):\n${errors}" PARENT_SCOPE)
    endif()
endfunction()
