# add_embedded(TARGET TABLE BASE [FILE...]) makes a library that defines
# `const cw_embedded_file TABLE[]` (server/os/embedded.h). Each FILE, which may be generated, is
# given and named relative to the folder BASE.
function(add_embedded target table base)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${table}.c)
    list(TRANSFORM ARGN PREPEND ${base}/ OUTPUT_VARIABLE inputs)
    list(JOIN ARGN "," names)
    add_custom_command(
        OUTPUT ${source}
        COMMAND ${CMAKE_COMMAND} -DTABLE=${table} -DBASE=${base} -DNAMES=${names}
                -DOUTPUT=${source} -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/write_embedded.cmake
        DEPENDS ${inputs} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/write_embedded.cmake
        COMMENT "Embedding ${table}"
        VERBATIM)
    add_library(${target} STATIC ${source})
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/server/os)
    set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
endfunction()
