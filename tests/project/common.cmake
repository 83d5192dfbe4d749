# What the scripts in this folder share. ROOT is the checkout.

# Fails the test, without stopping it, if there are any items.
function(refuse_any heading)
    if(ARGN)
        list(JOIN ARGN "\n  " lines)
        message(SEND_ERROR "${heading}:\n  ${lines}")
    endif()
endfunction()

# The items of the list named `first` that the list named `second` lacks.
function(subtract result first second)
    set(items ${${first}})
    list(REMOVE_ITEM items "" ${${second}})
    set(${result} ${items} PARENT_SCOPE)
endfunction()

# The text of some C files, without their block comments.
function(read_code result)
    set(code "")
    foreach(path IN LISTS ARGN)
        file(READ "${path}" text)
        string(REGEX REPLACE "/\\*[^*]*\\*+([^/*][^*]*\\*+)*/" " " text "${text}")
        string(APPEND code "${text}\n")
    endforeach()
    set(${result} "${code}" PARENT_SCOPE)
endfunction()

# Each match's first group, sorted and without repeats.
function(find_names result pattern text)
    string(REGEX MATCHALL "${pattern}" names "${text}")
    list(TRANSFORM names REPLACE "^${pattern}$" "\\1")
    list(REMOVE_DUPLICATES names)
    list(SORT names)
    set(${result} ${names} PARENT_SCOPE)
endfunction()

# Sets `declared` to the functions that the headers export, and `header_only` to their public inline
# functions and macros. The arguments are headers to read besides the core's.
function(read_public_names)
    file(GLOB_RECURSE headers "${ROOT}/include/cadre/*.h" "${ROOT}/include/cadre/*.hpp")
    read_code(code ${headers} ${ARGN})
    string(REGEX REPLACE "#ifndef [A-Z0-9_]+_HP*\n#define [A-Z0-9_]+_HP*\n" "" code "${code}")
    set(function_name "[^(;]*[ *\n](cadre_[a-z0-9_]+)\\(")
    find_names(exported "\nCADRE_API${function_name}" "${code}")
    find_names(inline "\nCADRE_IMPL_INLINE${function_name}" "${code}")
    find_names(macros "#define (CADRE_[A-Z0-9_]+)" "${code}")
    set(names ${inline} ${macros})
    list(FILTER names EXCLUDE REGEX "^(CADRE_IMPL_|cadre_impl_|CADRE_API$)")
    set(declared ${exported} PARENT_SCOPE)
    set(header_only ${names} PARENT_SCOPE)
endfunction()
